package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/sekali/sekali/internal/tools/bench/benchdb"
)

const (
	// turn is how long one server has the load before the next, unless a run is too short for minTurns. A shared machine
	// changes its speed within a minute, so only servers that were measured in the same few seconds can be compared.
	turn     = time.Second
	minTurns = 3
	// longestWarmUp is enough to open every connection and to plan its statements.
	longestWarmUp = 500 * time.Millisecond
)

// takeTurns measures each run's action, on one server after another.
func takeTurns(ctx context.Context, runs []*run) error {
	for _, r := range runs {
		if err := r.warmUp(ctx); err != nil {
			return fmt.Errorf("%s: %w", r.key.subject, err)
		}
	}
	order, turns := slices.Clone(runs), max(minTurns, runs[0].duration/turn)
	for range turns {
		slices.Reverse(order) // so that none gains from its place
		for _, r := range order {
			if err := r.takeTurn(ctx, r.duration/turns); err != nil {
				return fmt.Errorf("%s: %w", r.key.subject, err)
			}
		}
	}
	for _, r := range runs {
		r.summary = summarise(r.turns)
	}
	return nil
}

func (r *run) warmUp(ctx context.Context) error {
	if r.prepare != nil {
		if err := r.each(ctx, func(_ context.Context, _ int, c *client) error { return r.prepare(c) }); err != nil {
			return err
		}
	}
	if r.replay {
		// Reading a row for the first time may prune or mark its page, which is its writer's cost.
		q := benchdb.New(r.pool)
		if err := errors.Join(r.prime(ctx), q.VacuumKeys(ctx), q.VacuumAccounts(ctx), q.VacuumLedger(ctx)); err != nil {
			return err
		}
	}
	_, err := r.run(ctx, r.action, min(longestWarmUp, r.duration/4))
	return err
}

// takeTurn repeats r's action for d, and adds a sample to r.turns.
func (r *run) takeTurn(ctx context.Context, d time.Duration) error {
	start, err := r.readCounters(ctx)
	if err != nil {
		return err
	}
	serverCPU, postgresCPU := watchCPU(r.process.Pid), watchCPU(start.Pids...)
	timings, err := r.run(ctx, r.action, d)
	if err != nil {
		return err
	}
	if r.refused.Load() > 0 {
		return errUnavailable
	}
	took := timings.sorted()
	requests := len(took) * max(1, r.requests)
	r.serverCPU, r.postgresCPU = serverCPU()/time.Duration(requests), postgresCPU()/time.Duration(requests)
	r.rate, r.median, r.p99 = float64(requests)/timings.elapsed.Seconds(), took[len(took)/2], took[len(took)*99/100]

	end, err := r.readCounters(ctx)
	made := float64(r.transfers.Load())
	r.wal, r.ledgerBytes, r.keyBytes = float64(end.WalBytes-start.WalBytes)/float64(requests), float64(end.LedgerBytes)/made, float64(end.KeyBytes)/made
	r.turns = append(r.turns, r.sample)
	return err
}

func (r *run) readCounters(ctx context.Context) (benchdb.MeasureRow, error) {
	counters, err := benchdb.New(r.pool).Measure(ctx)
	if !r.lab.private { // Its processes may be on another machine.
		counters.Pids = nil
	}
	return counters, err
}

// summarise returns a run's line of progress, with the medians of its turns.
func summarise(turns []sample) string {
	return fmt.Sprintf("%6.0f/s  median %6.2f ms  p99 %6.2f ms  WAL %.0f B  CPU %.0f + %.0f µs",
		rate.median(turns), latency.median(turns), tail.median(turns), wal.median(turns), serverCPU.median(turns), postgresCPU.median(turns))
}
