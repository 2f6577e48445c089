package main

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/sekali/sekali/internal/dev/localpg"
	"github.com/sekali/sekali/internal/tools/bench/benchdb"
)

// lab is one PostgreSQL, with its template databases and the servers that are running. Each server has a new copy of a template.
type lab struct {
	options     *runCommand
	description string
	url         *url.URL
	admin       *pgx.Conn
	private     bool // the benchmark started PostgreSQL itself
	fixtures    map[fixtureKey]fixture
	servers     map[serverKey]*server
	undos
}

func openLab(ctx context.Context, databaseURL string, options *runCommand) (_ *lab, err error) {
	l := &lab{options: options, private: databaseURL == "", fixtures: map[fixtureKey]fixture{}, servers: map[serverKey]*server{}}
	defer func() {
		if err != nil {
			l.undo()
		}
	}()
	if l.private {
		postgres, stop, err := localpg.StartTemp(ctx, localpg.Config{Bin: options.PostgresBin, Settings: options.Setting})
		if err != nil {
			return nil, err
		}
		databaseURL, l.undos = postgres.URL, append(l.undos, stop)
	}
	if l.url, err = url.Parse(databaseURL); err != nil {
		return nil, errors.New("DATABASE_URL must be a URL")
	}
	if l.admin, err = pgx.Connect(ctx, databaseURL); err != nil {
		return nil, err
	}
	postgres, err := benchdb.New(l.admin).DescribeServer(ctx)
	l.description = fmt.Sprintf("%d cores, %s, %s. Medians of the turns in up to %d × %v.", runtime.NumCPU(), runtime.Version(), postgres, options.Rounds, options.Duration)
	return l, err
}

// close stops the servers that an error has left running, and then PostgreSQL.
func (l *lab) close() {
	for _, s := range l.servers {
		s.undo()
	}
	l.undo()
}

// undos clean up, in reverse order.
type undos []func()

func (u *undos) undo() {
	for _, undo := range slices.Backward(*u) {
		undo()
	}
}

// copyOf makes a database from a template, with a checkpoint after it so that every server starts alike.
func (l *lab) copyOf(ctx context.Context, template string) (name, databaseURL string, drop func(), err error) {
	name = "sekali_bench_" + strings.ToLower(rand.Text()[:8])
	_, err = l.admin.Exec(ctx, "CREATE DATABASE "+name+" TEMPLATE "+template+" STRATEGY FILE_COPY")
	address := *l.url
	address.Path = "/" + name
	return name, address.String(), func() {
		if _, err := l.admin.Exec(context.WithoutCancel(ctx), "DROP DATABASE IF EXISTS "+name+" WITH (FORCE)"); err != nil {
			fmt.Fprintln(os.Stderr, "drop", name+":", err)
		}
	}, err
}

// operate runs one of a binary's commands on a database.
func operate(ctx context.Context, binary, databaseURL string, args ...string) error {
	cmd := exec.CommandContext(ctx, binary, args...)
	cmd.Env = []string{"DATABASE_URL=" + databaseURL}
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w: %.2000s", cmd, err, output)
	}
	return nil
}
