package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/sekali/sekali/internal/tools/bench/benchdb"
)

// turn is how long one server has the load before the next. A shared machine changes its speed within a minute,
// so only servers that were measured in the same few seconds can be compared.
const turn = time.Second

// totals are what a run's turns add up to.
type totals struct {
	timings
	serverCPU, postgresCPU time.Duration
	wal                    int64
	last                   benchdb.MeasureRow
}

// measureRates measures the rate of each run's action. If there are several, they take turns.
func measureRates(ctx context.Context, runs []*run) error {
	sums := map[*run]*totals{}
	for _, r := range runs {
		sums[r] = &totals{}
		if err := r.warmUp(ctx); err != nil {
			return err
		}
	}
	turns := 1
	if len(runs) > 1 {
		turns = max(1, int(runs[0].duration/turn))
	}
	order := slices.Clone(runs)
	for range turns {
		slices.Reverse(order) // so that none gains from its place
		for _, r := range order {
			if err := r.takeTurn(ctx, r.duration/time.Duration(turns), sums[r]); err != nil {
				return err
			}
		}
	}
	for r, sum := range sums {
		r.summarise(sum)
	}
	return nil
}

func (r *run) warmUp(ctx context.Context) error {
	if r.replay {
		// Reading a row for the first time may prune or mark its page, which is its writer's cost.
		q := benchdb.New(r.pool)
		if err := errors.Join(r.prime(ctx), q.VacuumKeys(ctx), q.VacuumAccounts(ctx), q.VacuumLedger(ctx)); err != nil {
			return err
		}
	}
	_, err := r.run(ctx, r.action, warmUp)
	return err
}

// takeTurn repeats r's action for d, and adds what that took to sum.
func (r *run) takeTurn(ctx context.Context, d time.Duration, sum *totals) error {
	q := benchdb.New(r.pool)
	start, err := q.Measure(ctx)
	if err != nil {
		return err
	}
	if !r.lab.private { // its processes may be on another machine
		start.Pids = nil
	}
	stopWatching, serverCPU, postgresCPU := r.process.WatchMemory(), watchCPU(r.process.Pid), watchCPU(start.Pids...)
	timings, err := r.run(ctx, r.action, d)
	if r.memory = append(r.memory, stopWatching()...); err != nil {
		return err
	}
	if r.refused.Load() > 0 {
		return errUnavailable
	}
	sum.serverCPU, sum.postgresCPU = sum.serverCPU+serverCPU(), sum.postgresCPU+postgresCPU()
	sum.took, sum.elapsed = append(sum.took, timings.took...), sum.elapsed+timings.elapsed
	sum.last, err = q.Measure(ctx)
	sum.wal += sum.last.WalBytes - start.WalBytes
	return err
}

func (r *run) summarise(sum *totals) {
	took := sum.sorted()
	requests := len(took) * max(1, r.requests)
	n, made := float64(requests), float64(r.transfers.Load())
	r.serverCPU, r.postgresCPU = sum.serverCPU/time.Duration(requests), sum.postgresCPU/time.Duration(requests)
	r.rate, r.median, r.p99 = n/sum.elapsed.Seconds(), took[len(took)/2], took[len(took)*99/100]
	r.wal, r.ledger, r.key = float64(sum.wal)/n, float64(sum.last.LedgerBytes)/made, float64(sum.last.KeyBytes)/made
	r.summary = fmt.Sprintf("%6.0f/s  median %-8v p99 %-8v WAL %.0f B  CPU %d + %d µs",
		r.rate, r.median.Round(time.Microsecond), r.p99.Round(10*time.Microsecond), r.wal, r.serverCPU.Microseconds(), r.postgresCPU.Microseconds())
}
