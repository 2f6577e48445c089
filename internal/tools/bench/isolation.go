package main

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/sekali/sekali/internal/dev/sandbox"
	"github.com/sekali/sekali/internal/id"
	"github.com/sekali/sekali/internal/pace"
	"github.com/sekali/sekali/internal/tools/bench/benchdb"
)

const (
	// blockedTenants are the first few. Each has a locked account, and gets these requests each second.
	blockedTenants                                     = 2
	blockedTransfers, blockedPayments, hangingPayments = 20, 10, 10
	// buildUp lets blocked requests collect until as many time out as arrive. It is the provider's timeout.
	buildUp = 10 * time.Second
)

var isolationCases = [...]string{"transfers of the same tenants", "transfers of other tenants", "orders of the same tenants", "orders of other tenants"}

func isolationFigures() (figures []figure) {
	for i, name := range isolationCases {
		figures = append(figures, figure{label: name, format: "%.0f%% of usual", of: func(s sample) float64 { return s.kept[i] }})
	}
	return append(figures, figure{label: "failed probes of `/readyz`", format: "%.1f%%", of: func(s sample) float64 { return s.notReady }})
}

// measureIsolation measures the usual rates, and then the same while other requests are blocked.
func (r *run) measureIsolation(ctx context.Context) error {
	if _, err := r.isolationRates(ctx, longestWarmUp); err != nil {
		return err
	}
	usual, err := r.isolationRates(ctx, r.duration)
	if err != nil {
		return err
	}
	unblock, err := r.block(ctx)
	if err != nil {
		return err
	}
	pace.Sleep(ctx, buildUp)
	blocked, err := r.isolationRates(ctx, r.duration)
	err = errors.Join(err, unblock())
	for i := range blocked {
		r.kept[i] = 100 * blocked[i] / usual[i]
	}
	r.summary = fmt.Sprintf("%.0f/s became %.0f/s, with %d refused; /readyz failed %.0f%%", usual, blocked, r.refused.Load(), r.notReady)
	return err
}

// isolationRates returns the rate of each of isolationCases.
func (r *run) isolationRates(ctx context.Context, d time.Duration) (rates []float64, err error) {
	for _, act := range []action{(*client).transfer, (*client).order} {
		timings, err := r.run(ctx, act, d)
		if err != nil {
			return nil, err
		}
		var same, others float64
		for i, took := range timings.took {
			if i%len(r.callers) < blockedTenants {
				same += float64(len(took))
			} else {
				others += float64(len(took))
			}
		}
		rates = append(rates, same/timings.elapsed.Seconds(), others/timings.elapsed.Seconds())
	}
	return rates, nil
}

// block locks accounts in an open transaction, sends the requests that cannot finish, and probes /readyz.
func (r *run) block(ctx context.Context) (unblock func() error, err error) {
	tx, err := r.pool.Begin(ctx)
	if err != nil {
		return nil, err
	}
	for _, c := range r.callers[:blockedTenants] {
		if _, err := benchdb.New(tx).LockAccount(ctx, benchdb.LockAccountParams{TenantID: c.name, ID: id.Account.Parse(c.accounts[special])}); err != nil {
			return nil, errors.Join(err, tx.Rollback(ctx))
		}
	}
	var offering sync.WaitGroup
	arriving, stop := context.WithCancel(ctx)
	for _, c := range r.callers[:blockedTenants] {
		offering.Go(func() { r.offer(arriving, c, blockedTransfers, (*client).transferToSpecial) })
		offering.Go(func() { r.offer(arriving, c, blockedPayments, (*client).paySpecial) })
		offering.Go(func() {
			r.offer(arriving, c, hangingPayments, func(c *client) error { return c.pay(c.anyAccount(), sandbox.MethodTimeout) })
		})
	}
	offering.Go(func() {
		ready, notReady := r.offer(arriving, caller{}, 10, func(c *client) error { return c.get("/readyz") })
		r.notReady = 100 * float64(notReady) / float64(ready+notReady)
	})
	return func() error {
		stop()
		defer offering.Wait()
		r.provider.CloseClientConnections()
		return tx.Rollback(ctx)
	}, nil
}
