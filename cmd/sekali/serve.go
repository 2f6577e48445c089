package main

import (
	"context"

	"github.com/sekali/sekali/internal/service"
)

type serveCommand struct {
	service.Settings `embed:""`
}

func (c *serveCommand) Run(ctx context.Context, a *app) error {
	return a.withService(ctx, c.Settings, func(s *service.Service) error { return s.ListenAndRun(ctx) })
}

func (a *app) withService(ctx context.Context, settings service.Settings, fn func(*service.Service) error) error {
	url, err := a.url()
	if err != nil {
		return err
	}
	s, err := service.New(ctx, url, settings, a.log)
	if err != nil {
		return err
	}
	defer s.Close()
	return fn(s)
}
