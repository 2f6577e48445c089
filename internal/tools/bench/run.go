package main

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/sekali/sekali/internal/pace"
	"github.com/sekali/sekali/internal/tools/bench/benchdb"
)

// sample is what one turn measured. Sizes, in bytes, and processor times are for each request.
type sample struct {
	rate                   float64 // a second
	median, p99            time.Duration
	serverCPU, postgresCPU time.Duration
	wal                    float64
	ledgerBytes, keyBytes  float64 // are on disk, for each transfer
	swept                  float64 // keys a second
	roundTrips             float64 // to the database
	idleCPU                float64 // the percentage of one core, for the server and PostgreSQL together

	kept           [len(isolationCases)]float64 // the percentage of each usual rate
	notReady       float64                      // the percentage of /readyz probes
	peakMiB, drain float64                      // drain is in seconds
}

// run is one server under one workload, in one round.
type run struct {
	*load
	sample   // is that of the current turn
	turns    []sample
	summary  string
	lab      *lab
	duration time.Duration
}

// measure runs w on subjects that take turns, or on one if w has a measure of its own. It returns a run for each.
func (l *lab) measure(ctx context.Context, w *workload, subjects []subject) (runs []*run, err error) {
	if w.isFresh || w.measure != nil {
		if _, err := l.useServers(ctx); err != nil {
			return nil, err
		}
	}
	keys := make([]serverKey, len(subjects))
	for i, s := range subjects {
		keys[i] = serverKey{w.resolve(s).setup, w.resolve(s).subject}
	}
	servers, err := l.useServers(ctx, keys...)
	if err != nil {
		return nil, err
	}
	duration := time.Duration(float64(l.options.Duration) * cmp.Or(w.length, 1))
	for i, s := range subjects {
		r := &run{load: newLoad(servers[i], w.resolve(s).workload), lab: l, duration: duration}
		defer r.close()
		runs = append(runs, r)
	}
	if w.measure == nil {
		return runs, takeTurns(ctx, runs)
	}
	err = w.measure(runs[0], ctx)
	runs[0].turns = []sample{runs[0].sample}
	return runs, err
}

// measureAlone measures the rate in one long turn, with the server's peak memory and the sweeper's rate.
func (r *run) measureAlone(ctx context.Context) error {
	if err := r.warmUp(ctx); err != nil {
		return err
	}
	if err := r.takeTurn(ctx, r.duration); err != nil {
		return err
	}
	rows, err := benchdb.New(r.pool).CountRows(ctx)
	r.swept = float64(int64(r.storedKeys)+rows.Transfers-rows.Keys) / time.Since(r.started).Seconds()
	r.peakMiB = peakMiB(r.process.Pid)
	r.summary = fmt.Sprintf("%s  peak %.0f MiB", summarise(r.turns), r.peakMiB)
	return err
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
	pace.Sleep(ctx, 2*time.Second) // The work that a server does as it starts does not count.
	start, err := r.readCounters(ctx)
	serverCPU, postgresCPU := watchCPU(r.process.Pid), watchCPU(start.Pids...)
	pace.Sleep(ctx, r.duration)
	r.idleCPU = 100 * (serverCPU() + postgresCPU()).Seconds() / r.duration.Seconds()
	r.summary = fmt.Sprintf("%.1f%% of a core", r.idleCPU)
	return err
}
