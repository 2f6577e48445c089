package event

import (
	"context"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"sync"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/sekali/sekali/db/idempotency"
	"github.com/sekali/sekali/db/paydb"
)

const (
	deliverEvery = 500 * time.Millisecond
	// maxBatchSize is how many events one instance sends to one tenant together.
	maxBatchSize = 16
	// lease outlasts a send and the write that records it.
	lease = sendTimeout + 15*time.Second
	// The wait after a failure starts at minBackoff, and doubles up to maxBackoff.
	minBackoff = 5 * time.Second
	maxBackoff = time.Hour
	// listTimeout bounds a query that looks for work.
	listTimeout = 10 * time.Second
)

// Worker delivers and sweeps events. Any number may share a database.
type Worker struct {
	Pool   *pgxpool.Pool
	Engine *idempotency.Engine
	// Retention is how long an event is kept, once it needs no delivery.
	Retention time.Duration
	Log       *slog.Logger
}

// Deliver sends events until ctx ends. Each tenant has a goroutine of its own, which
// holds no connection while it sends, so a dead endpoint delays no other.
func (w *Worker) Deliver(ctx context.Context) {
	var (
		senders sync.WaitGroup
		busy    sync.Map // of tenant
	)
	defer senders.Wait()
	w.every(ctx, deliverEvery, "list tenants with events due", func() error {
		listing, cancel := context.WithTimeout(ctx, listTimeout)
		defer cancel()
		tenants, err := paydb.New(idempotency.Lookups(w.Pool)).ListTenantsToNotify(listing)
		for _, tenant := range tenants {
			if _, started := busy.LoadOrStore(tenant, true); started {
				continue
			}
			senders.Go(func() {
				defer busy.Delete(tenant)
				w.drain(ctx, tenant)
			})
		}
		return err
	})
}

// every runs step, and again after each pause, until ctx ends.
func (w *Worker) every(ctx context.Context, pause time.Duration, what string, step func() error) {
	for {
		if err := step(); err != nil && ctx.Err() == nil {
			w.Log.ErrorContext(ctx, what, "error", err)
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(pause):
		}
	}
}

// drain sends a tenant's due events. It stops at a batch in which none succeeded, which keeps a dead
// endpoint's backlog from being tried at full speed.
func (w *Worker) drain(ctx context.Context, tenant string) {
	for ctx.Err() == nil {
		delivered, err := w.deliverBatch(context.WithoutCancel(ctx), tenant)
		if err != nil {
			w.Log.ErrorContext(ctx, "deliver events", "tenant", tenant, "error", err)
		}
		if err != nil || delivered == 0 {
			return
		}
	}
}

func (w *Worker) deliverBatch(ctx context.Context, tenant string) (delivered int, err error) {
	var endpoint paydb.GetWebhookRow
	var events []paydb.Event
	err = w.Engine.Transact(ctx, tenant, func(ctx context.Context, tx *idempotency.Tx) (err error) {
		q := paydb.New(tx.Pipeline())
		if endpoint, err = q.GetWebhook(ctx, tenant); err != nil {
			return err
		}
		if endpoint.WebhookURL == "" { // it was removed while an event's transaction was open
			return q.CancelDeliveries(ctx, tenant)
		}
		events, err = q.ListDueEvents(ctx, paydb.ListDueEventsParams{TenantID: tenant, MaxRows: maxBatchSize})
		for i := 0; i < len(events) && err == nil; i++ {
			err = q.StartDelivery(ctx, paydb.StartDeliveryParams{TenantID: tenant, ID: events[i].ID, Lease: lease})
		}
		return err
	})
	if err != nil || len(events) == 0 {
		return 0, err
	}

	failures := make([]error, len(events))
	var sends sync.WaitGroup
	for i, e := range events {
		sends.Go(func() { failures[i] = send(ctx, endpoint, e) })
	}
	sends.Wait()

	err = w.Engine.Transact(ctx, tenant, func(ctx context.Context, tx *idempotency.Tx) (err error) {
		q := paydb.New(tx.Pipeline())
		for i := 0; i < len(events) && err == nil; i++ {
			if failures[i] == nil {
				delivered++
			}
			err = recordDelivery(ctx, q, events[i], failures[i])
		}
		return err
	})
	return delivered, err
}

func recordDelivery(ctx context.Context, q *paydb.Queries, e paydb.Event, failure error) error {
	if failure == nil {
		return q.FinishDelivery(ctx, paydb.FinishDeliveryParams{TenantID: e.TenantID, ID: e.ID})
	}
	backoff := min(maxBackoff, minBackoff<<min(e.Deliveries, 10))
	return q.FailDelivery(ctx, paydb.FailDeliveryParams{
		TenantID: e.TenantID, ID: e.ID, Deliveries: e.Deliveries + 1, LastError: fmt.Sprintf("%.200q", failure),
		Backoff: backoff - rand.N(backoff/4), //nolint:gosec // jitter
	})
}
