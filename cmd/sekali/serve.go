package main

import (
	"context"

	"github.com/sekali/sekali/internal/metrics"
	"github.com/sekali/sekali/internal/server"
)

type serveCommand struct {
	server.Settings `embed:""`
}

func (c *serveCommand) Run(ctx context.Context, a *app) error {
	a.log.InfoContext(ctx, "starting", "version", metrics.Version())
	return a.withService(ctx, c.Settings, func(s *server.Server) error { return s.ListenAndRun(ctx) })
}

func (a *app) withService(ctx context.Context, settings server.Settings, fn func(*server.Server) error) error {
	url, err := a.url()
	if err != nil {
		return err
	}
	s, err := server.New(ctx, url, settings, a.log)
	if err != nil {
		return err
	}
	defer s.Close()
	return fn(s)
}
