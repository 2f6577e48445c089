package main

import (
	"context"
	"fmt"
	"net"

	"github.com/sekali/sekali/internal/service"
)

type serveCommand struct {
	service.Settings `embed:""`
}

func (c *serveCommand) Run(ctx context.Context, a *app) error {
	return a.withService(ctx, c.Settings, func(s *service.Service) error {
		listener, err := listen(ctx, c.Addr)
		if err != nil {
			return err
		}
		return s.Run(ctx, listener)
	})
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

func listen(ctx context.Context, addr string) (net.Listener, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", addr)
	if err != nil {
		return nil, fmt.Errorf("%w; choose another address with --addr", err)
	}
	return listener, nil
}
