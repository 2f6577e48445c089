package localpg

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// standbyName is the only replication client whose confirmation makes a commit durable. A standby connects under its cluster_name.
const standbyName = "standby"

// StartStandby starts a copy of s in a temporary folder, and makes s's commits wait for it.
func (s *Server) StartStandby(ctx context.Context) (standby *Server, stop func(), err error) {
	config := Config{Bin: s.Config.Bin, Settings: append(slices.Clone(s.Config.Settings), "cluster_name="+standbyName)}
	if config.Dir, err = os.MkdirTemp("", "sekali-standby-"); err != nil {
		return nil, nil, err
	}
	if err = s.copyTo(ctx, config.Dir); err == nil {
		standby, err = Start(ctx, config)
	}
	if err != nil {
		return nil, nil, errors.Join(err, os.RemoveAll(config.Dir))
	}
	stop = func() { standby.Stop(); _ = os.RemoveAll(config.Dir) }
	if err := s.Exec(ctx, "ALTER SYSTEM SET synchronous_standby_names = '"+standbyName+"'", "SELECT pg_reload_conf()"); err != nil {
		stop()
		return nil, nil, err
	}
	return standby, stop, nil
}

func (s *Server) copyTo(ctx context.Context, dir string) error {
	cluster := filepath.Join(dir, "cluster")
	output, err := s.Client(ctx, "pg_basebackup", "--pgdata="+cluster, "--write-recovery-conf", "--checkpoint=fast", "--no-sync").CombinedOutput()
	if err != nil {
		return fmt.Errorf("pg_basebackup: %w: %s", err, output)
	}
	if err := os.Link(filepath.Join(s.Config.Dir, "password"), filepath.Join(dir, "password")); err != nil {
		return err
	}
	return filepath.WalkDir(cluster, func(path string, _ fs.DirEntry, err error) error { return errors.Join(err, chownToServer(path)) })
}

// JoinURLs returns a URL with the hosts of both.
func JoinURLs(first, second string) string {
	other, _ := url.Parse(second) // Start made it
	return strings.Replace(first, "/postgres?", ","+other.Host+"/postgres?", 1)
}
