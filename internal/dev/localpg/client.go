package localpg

import (
	"context"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/jackc/pgx/v5"
)

// Client returns one of PostgreSQL's client programs, connected to s.
func (s *Server) Client(ctx context.Context, program string, args ...string) *exec.Cmd {
	address, _ := url.Parse(s.URL) // Start made it
	password, _ := address.User.Password()
	address.User = url.User(address.User.Username())
	cmd := exec.CommandContext(ctx, filepath.Join(s.Config.Bin, program), append(args, "--dbname="+address.String())...)
	cmd.Env = append(os.Environ(), "PGPASSWORD="+password) // where other users cannot read it
	return cmd
}

// Exec runs statements on s, each in a transaction of its own.
func (s *Server) Exec(ctx context.Context, statements ...string) error {
	return Exec(ctx, s.URL, statements...)
}

// Exec runs statements on a connection of their own, each in its own transaction.
func Exec(ctx context.Context, databaseURL string, statements ...string) error {
	conn, err := pgx.Connect(ctx, databaseURL)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	for _, sql := range statements {
		if _, err := conn.Exec(ctx, sql); err != nil {
			return fmt.Errorf("%.60s: %w", sql, err)
		}
	}
	return nil
}
