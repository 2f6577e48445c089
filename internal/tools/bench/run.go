package main

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/sekali/sekali/internal/audit"
	"github.com/sekali/sekali/internal/database"
	"github.com/sekali/sekali/internal/tools/bench/benchdb"
	"github.com/sekali/sekali/internal/tools/child"
)

const warmUp = 2 * time.Second

// sample is what one run measured. Sizes are in bytes for each request.
type sample struct {
	rate             float64 // a second
	median, p99      time.Duration
	wal, ledger, key float64
	memory           []float64 // the server's resident MiB, each second
	swept            float64   // keys a second
}

func (s sample) String() string {
	return fmt.Sprintf("%6.0f/s  median %-8v p99 %-8v WAL %.0f B", s.rate, s.median.Round(time.Microsecond), s.p99.Round(10*time.Microsecond), s.wal)
}

func (l *lab) run(ctx context.Context, w *workload, s subject) (sample, error) {
	_, databaseURL, drop, err := l.copyOf(ctx, l.fixtures[w].template)
	if err != nil {
		return sample{}, err
	}
	defer drop()
	pool, err := database.Open(ctx, databaseURL, 1)
	if err != nil {
		return sample{}, err
	}
	defer pool.Close()

	cmd := exec.CommandContext(ctx, l.options.Sekali, "serve")
	if s != sekali {
		cmd = exec.CommandContext(ctx, os.Args[0], "baseline", string(s))
	}
	cmd.Env = append(os.Environ(), "DATABASE_URL="+databaseURL, "SEKALI_ADMIN_ADDR=127.0.0.1:0", "SEKALI_ADMIN_TOKEN="+rand.Text())
	process, err := child.Serve(ctx, cmd, "SEKALI_ADDR", "")
	if err != nil {
		return sample{}, err
	}
	started, load := time.Now(), newLoad(process.Addr, w, l.fixtures[w].callers)
	result, err := l.measure(ctx, pool, process, load)
	load.close()
	if err := errors.Join(err, process.Stop()); err != nil {
		return result, err
	}
	err = result.check(ctx, pool, load, time.Since(started))
	return result, err
}

func (l *lab) measure(ctx context.Context, pool *pgxpool.Pool, process *child.Process, load *load) (s sample, err error) {
	q, duration := benchdb.New(pool), l.options.Duration
	if load.once {
		duration *= 12
	}
	if load.replay {
		if err := load.prime(ctx); err != nil {
			return s, err
		}
		// Reading a row for the first time may prune or mark its page, which is its writer's cost.
		if err := errors.Join(q.VacuumKeys(ctx), q.VacuumAccounts(ctx), q.VacuumLedger(ctx)); err != nil {
			return s, err
		}
	}
	if _, err := load.run(ctx, warmUp); err != nil {
		return s, err
	}
	before, err := q.Measure(ctx)
	if err != nil {
		return s, err
	}

	stopWatching := process.WatchMemory()
	start := time.Now()
	latencies, err := load.run(ctx, duration)
	elapsed := time.Since(start)
	if s.memory = stopWatching(); err != nil {
		return s, err
	}
	after, err := q.Measure(ctx)
	slices.Sort(latencies)
	n := float64(len(latencies))
	s.rate, s.median, s.p99 = n/elapsed.Seconds(), latencies[len(latencies)/2], latencies[len(latencies)*99/100]
	s.wal = float64(after.WalBytes-before.WalBytes) / n
	s.ledger, s.key = float64(after.LedgerBytes)/float64(load.made.Load()), float64(after.KeyBytes)/float64(load.made.Load())
	return s, err
}

// check fails unless the books are right, and hold just the transfers that clients were told of.
func (s *sample) check(ctx context.Context, pool *pgxpool.Pool, load *load, lived time.Duration) error {
	rows, err := benchdb.New(pool).CountRows(ctx)
	if err != nil {
		return err
	}
	s.swept = float64(int64(load.storedKeys)+rows.Transfers-rows.Keys) / lived.Seconds()
	if rows.Transfers != load.made.Load() {
		return fmt.Errorf("clients were told of %d transfers, and the ledger has %d", load.made.Load(), rows.Transfers)
	}
	findings, err := audit.Books(ctx, pool)
	if len(findings) > 0 {
		return fmt.Errorf("the books are wrong: %v", findings[0])
	}
	return err
}
