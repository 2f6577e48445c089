package main

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http/httptest"
	"os"
	"os/exec"
	"slices"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/sekali/sekali/internal/database"
	"github.com/sekali/sekali/internal/dev/sandbox"
	"github.com/sekali/sekali/internal/pace"
	"github.com/sekali/sekali/internal/tools/bench/benchdb"
	"github.com/sekali/sekali/internal/tools/child"
	"github.com/sekali/sekali/internal/tools/faultproxy"
)

const warmUp = 2 * time.Second

// sample is what one run measured. Sizes, in bytes, and processor times are for each request.
type sample struct {
	summary string

	rate                   float64 // a second
	median, p99            time.Duration
	serverCPU, postgresCPU time.Duration
	wal, ledger, key       float64
	memory                 []float64 // the server's resident MiB, each second
	swept                  float64   // keys a second
	roundTrips             float64   // to the database
	idleCPU                float64   // the percentage of one core, for the server and PostgreSQL together

	kept           [len(isolationCases)]float64 // the percentage of each usual rate
	notReady       float64                      // the percentage of /readyz probes
	peakMiB, drain float64                      // drain is in seconds
}

// run is one server under one workload, on a database of its own.
type run struct {
	*load
	sample
	undos
	lab                 *lab
	duration            time.Duration
	started             time.Time
	binary, databaseURL string
	pool                *pgxpool.Pool
	process             *child.Process
	provider            *httptest.Server
	proxy               *faultproxy.Proxy // is before the database, if the workload has a delay
}

// measure runs servers that take turns, or one that has a measure of its own, and returns a sample for each.
func (l *lab) measure(ctx context.Context, servers []series) (samples []sample, err error) {
	runs := make([]*run, len(servers))
	for i, s := range servers {
		runs[i] = &run{lab: l, duration: l.options.Duration * time.Duration(max(1, s.longer))}
		defer runs[i].undo()
		if err := runs[i].start(ctx, s); err != nil {
			return nil, fmt.Errorf("%s: %w", s.subject, err)
		}
	}
	if own := servers[0].measure; own != nil {
		err = own(runs[0], ctx)
	} else {
		err = measureRates(ctx, runs)
	}
	if err != nil {
		return nil, err
	}
	for i, r := range runs {
		if err := r.finish(ctx); err != nil {
			return nil, fmt.Errorf("%s: %w", servers[i].subject, err)
		}
		samples = append(samples, r.sample)
	}
	return samples, nil
}

// start gives r its database, its provider and its server.
func (r *run) start(ctx context.Context, s series) error {
	r.binary = r.lab.options.binary(s.subject)
	fixture, err := r.lab.fixture(ctx, s.workload, r.binary)
	if err != nil {
		return err
	}
	_, databaseURL, drop, err := r.lab.copyOf(ctx, fixture.template)
	if err != nil {
		return err
	}
	r.databaseURL, r.undos = databaseURL, append(r.undos, drop)
	if r.pool, err = database.Open(ctx, databaseURL, 1); err != nil {
		return err
	}
	r.undos = append(r.undos, r.pool.Close)
	provider, err := sandbox.New(sandbox.Config{})
	if err != nil {
		return err
	}
	r.provider = httptest.NewServer(provider)
	r.undos = append(r.undos, func() { r.provider.Close(); provider.Close() })

	if s.delay > 0 {
		if r.proxy, databaseURL, err = faultproxy.Before(databaseURL); err != nil {
			return err
		}
		r.undos = append(r.undos, r.proxy.Close)
		r.proxy.Delay(s.delay / 2)
	}

	cmd := exec.CommandContext(ctx, r.binary, "serve")
	if s.isLibrary {
		cmd = exec.CommandContext(ctx, os.Args[0], "service", string(s.subject), "--connections=16")
	} else if s.subject == textbook {
		cmd = exec.CommandContext(ctx, os.Args[0], "service", string(s.subject), "--connections=8")
	}
	cmd.Env = append(os.Environ(), "DATABASE_URL="+databaseURL, "SEKALI_ADMIN_ADDR=127.0.0.1:0", "SEKALI_ADMIN_TOKEN="+rand.Text(),
		"SEKALI_PROVIDER=sandbox", "SEKALI_PROVIDER_URL="+r.provider.URL,
		"SEKALI_PAYOUT_PROVIDER=sandbox", "SEKALI_PAYOUT_PROVIDER_URL="+r.provider.URL, "SEKALI_WEBHOOK_ALLOW=127.0.0.1/32")
	if r.process, err = child.Serve(ctx, cmd, "SEKALI_ADDR", ""); err != nil {
		return err
	}
	r.load, r.started = newLoad(r.process.Addr, s.workload, fixture.callers), time.Now()
	r.undos = append(r.undos, func() { _ = r.stop() }) // finish reports the error, unless there is an earlier one
	return nil
}

func (r *run) stop() error {
	r.close()
	return r.process.Stop()
}

// finish stops the server, and checks its books.
func (r *run) finish(ctx context.Context) error {
	if err := r.stop(); err != nil {
		return err
	}
	return errors.Join(r.checkRows(ctx, time.Since(r.started)), operate(ctx, r.binary, r.databaseURL, "audit"))
}

// measureRoundTrips takes the median, since background work adds to a few of the counts.
func (r *run) measureRoundTrips(ctx context.Context) error {
	var counts []int64
	_, err := r.run(ctx, func(c *client) error {
		before := r.proxy.RoundTrips()
		err := c.paySpecial()
		counts = append(counts, r.proxy.RoundTrips()-before)
		return err
	}, r.duration)
	if err == nil {
		slices.Sort(counts)
		r.roundTrips = float64(counts[len(counts)/2])
		r.summary = fmt.Sprint(r.roundTrips, " round trips")
	}
	return err
}

// measureIdle measures the background work when no request comes.
func (r *run) measureIdle(ctx context.Context) error {
	pace.Sleep(ctx, warmUp)
	start, err := benchdb.New(r.pool).Measure(ctx)
	if !r.lab.private {
		start.Pids = nil
	}
	serverCPU, postgresCPU := watchCPU(r.process.Pid), watchCPU(start.Pids...)
	pace.Sleep(ctx, r.duration)
	r.idleCPU = 100 * (serverCPU() + postgresCPU()).Seconds() / r.duration.Seconds()
	r.summary = fmt.Sprintf("%.1f%% of a core", r.idleCPU)
	return err
}

// checkRows fails unless the ledger holds just the transfers that clients were told of.
func (r *run) checkRows(ctx context.Context, lived time.Duration) error {
	rows, err := benchdb.New(r.pool).CountRows(ctx)
	r.swept = float64(int64(r.storedKeys)+rows.Transfers-rows.Keys) / lived.Seconds()
	if err == nil && rows.Transfers != r.transfers.Load() {
		return fmt.Errorf("clients were told of %d transfers, and the ledger has %d", r.transfers.Load(), rows.Transfers)
	}
	return err
}
