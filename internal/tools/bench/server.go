package main

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"slices"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/sekali/sekali/db/ledger"
	"github.com/sekali/sekali/internal/database"
	"github.com/sekali/sekali/internal/dev/sandbox"
	"github.com/sekali/sekali/internal/tools/bench/benchdb"
	"github.com/sekali/sekali/internal/tools/child"
	"github.com/sekali/sekali/internal/tools/faultproxy"
)

const webhookSecret = "signs the notifications of the benchmark's sandbox"

// setup is what a workload needs of its servers.
type setup struct {
	data
	delay     time.Duration // is added to each database round trip
	isLibrary bool          // sekali is its library, in another team's service
	// isUncounted is set if clients cannot tell how many transfers they made, as after a reversal. The audit still runs.
	isUncounted bool
}

type serverKey struct {
	setup
	subject
}

// server is one running subject, with a database and a provider of its own.
type server struct {
	undos
	key                 serverKey
	binary, databaseURL string
	callers             []caller
	pool                *pgxpool.Pool
	process             *child.Process
	started             time.Time
	sandbox             *sandbox.Server
	provider            *httptest.Server // serves the sandbox
	receiver            *httptest.Server // takes webhooks, and sends to delivered for each
	delivered           chan struct{}
	proxy               *faultproxy.Proxy // is before the database, if the setup has a delay
	transfers           atomic.Int64      // that clients were told of
}

// useServers makes the running servers be exactly these, and returns them in the same order.
func (l *lab) useServers(ctx context.Context, keys ...serverKey) (servers []*server, err error) {
	for key, s := range l.servers {
		if slices.Contains(keys, key) {
			continue
		}
		delete(l.servers, key)
		if err := s.finish(ctx); err != nil {
			return nil, fmt.Errorf("stop %s: %w", key.subject, err)
		}
	}
	for _, key := range keys {
		if l.servers[key] == nil {
			l.servers[key] = &server{key: key, binary: l.options.binary(key.subject)}
			if err := l.servers[key].start(ctx, l); err != nil {
				return nil, fmt.Errorf("start %s: %w", key.subject, err)
			}
		}
		servers = append(servers, l.servers[key])
	}
	return servers, nil
}

func (s *server) start(ctx context.Context, l *lab) error {
	fixture, err := l.fixture(ctx, s.key.data, s.binary)
	if err != nil {
		return err
	}
	_, databaseURL, drop, err := l.copyOf(ctx, fixture.template)
	if err != nil {
		return err
	}
	s.callers, s.databaseURL, s.undos = slices.Clone(fixture.callers), databaseURL, append(s.undos, drop)
	if s.pool, err = database.Open(ctx, databaseURL, 1); err != nil {
		return err
	}
	s.undos = append(s.undos, s.pool.Close)
	if s.sandbox, err = sandbox.New(sandbox.Config{}); err != nil {
		return err
	}
	s.delivered = make(chan struct{}, ledger.MaxTransfers)
	s.provider, s.receiver = httptest.NewServer(s.sandbox), httptest.NewServer(http.HandlerFunc(s.receive))
	s.undos = append(s.undos, func() { s.receiver.Close(); s.provider.Close(); s.sandbox.Close() })

	if s.key.delay > 0 {
		if s.proxy, databaseURL, err = faultproxy.Before(databaseURL); err != nil {
			return err
		}
		s.undos = append(s.undos, s.proxy.Close)
		s.proxy.Delay(s.key.delay / 2)
	}

	cmd := exec.CommandContext(ctx, s.binary, "serve")
	if s.key.isLibrary || s.key.subject == textbook {
		poolSize := "8"
		if s.key.isLibrary {
			poolSize = "16"
		}
		cmd = exec.CommandContext(ctx, os.Args[0], "service", string(s.key.subject), "--connections", poolSize)
		for i, c := range s.callers {
			s.callers[i].apiKey = c.name // The service takes its tenant from the header, and a longer one would grow its indexes.
		}
	}
	cmd.Env = append(os.Environ(), "DATABASE_URL="+databaseURL, "SEKALI_ADMIN_ADDR=127.0.0.1:0", "SEKALI_ADMIN_TOKEN="+rand.Text(),
		"SEKALI_PROVIDER=sandbox", "SEKALI_PROVIDER_URL="+s.provider.URL, "SEKALI_WEBHOOK_SECRET="+webhookSecret,
		"SEKALI_PAYOUT_PROVIDER=sandbox", "SEKALI_PAYOUT_PROVIDER_URL="+s.provider.URL, "SEKALI_WEBHOOK_ALLOW=127.0.0.1/32")
	if s.process, err = child.Serve(ctx, cmd, "SEKALI_ADDR", ""); err != nil {
		return err
	}
	s.started = time.Now()
	s.undos = append(s.undos, func() { _ = s.process.Stop() }) // finish reports the error, unless there is an earlier one
	return nil
}

// finish stops the server, checks its books, and drops its database.
func (s *server) finish(ctx context.Context) error {
	defer s.undo()
	if err := s.process.Stop(); err != nil {
		return err
	}
	rows, err := benchdb.New(s.pool).CountRows(ctx)
	if err == nil && !s.key.isUncounted && rows.Transfers != s.transfers.Load() {
		err = fmt.Errorf("clients were told of %d transfers, and the ledger has %d", s.transfers.Load(), rows.Transfers)
	}
	if s.key.subject == textbook {
		return err
	}
	return errors.Join(err, operate(ctx, s.binary, s.databaseURL, "audit"))
}
