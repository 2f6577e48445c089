package main

import (
	"context"
	"os"
	"path/filepath"

	"github.com/sekali/sekali/internal/database"
	"github.com/sekali/sekali/internal/demo"
	"github.com/sekali/sekali/internal/localpg"
	"github.com/sekali/sekali/internal/service"
)

type dataDirFlag struct {
	DataDir string `env:"SEKALI_DATA_DIR" help:"Where dev keeps its data and its API key (default: sekali in your configuration folder)." type:"path"`
}

func (f dataDirFlag) dir() (string, error) {
	if f.DataDir != "" {
		return f.DataDir, nil
	}
	config, err := os.UserConfigDir()
	return filepath.Join(config, "sekali"), err
}

type devCommand struct {
	service.Settings `embed:""`
	Data             dataDirFlag `embed:""`
	PostgresBin      string      `env:"SEKALI_POSTGRES_BIN" help:"The folder with initdb and postgres (default: look for it, else download it)." type:"path"`
}

func (c *devCommand) Run(ctx context.Context, a *app) error {
	dir, err := c.Data.dir()
	if err != nil {
		return err
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	listener, err := listen(ctx, c.Addr)
	if err != nil {
		return err
	}
	defer listener.Close()

	url := a.databaseURL
	if url == "" {
		postgres, err := localpg.Start(ctx, localpg.Config{Dir: filepath.Join(dir, "postgres"), Bin: c.PostgresBin})
		if err != nil {
			return err
		}
		defer postgres.Stop()
		url = postgres.URL
	}
	if err := database.Migrate(ctx, url); err != nil {
		return err
	}
	s, err := service.New(ctx, url, c.Settings, a.log)
	if err != nil {
		return err
	}
	defer s.Close()

	env, err := demo.Prepare(ctx, s.API.Pool, dir)
	if err != nil {
		return err
	}
	env.URL = "http://" + listener.Addr().String()
	if a.databaseURL == "" {
		if env.DatabaseURLFile, err = demo.Save(dir, "database-url", url); err != nil {
			return err
		}
	}
	if err := env.Welcome(a.out); err != nil {
		return err
	}
	return s.Run(ctx, listener)
}
