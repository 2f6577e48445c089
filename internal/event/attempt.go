package event

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/sekali/sekali/db/idempotency"
	"github.com/sekali/sekali/db/idempotency/admission"
	"github.com/sekali/sekali/db/paydb"
	"github.com/sekali/sekali/internal/database"
	"github.com/sekali/sekali/internal/wire"
)

const (
	// lease outlasts a send and the write that records it.
	lease = sendTimeout + 15*time.Second
	// The wait after a failure starts at minBackoff, and doubles up to maxBackoff.
	minBackoff = 5 * time.Second
	maxBackoff = time.Hour
	// cancelBatch is how many of a deleted endpoint's deliveries one transaction cancels.
	cancelBatch = 1000
)

// attempt is one try to deliver an event to an endpoint.
type attempt struct {
	endpoint paydb.WebhookEndpoint // as it was at the claim
	eventID  uuid.UUID
	number   int32 // from 1
	failure  error
}

// loadedAttempt is an attempt with its body, which counts against the window's bytes until release is called.
type loadedAttempt struct {
	attempt
	body    []byte
	release func()
}

// recordAndClaim records the attempts that have ended, and leases up to room of the queue's due deliveries.
// full reports that it left some because their tenant has no bytes to spare.
func (s *sender) recordAndClaim(ctx context.Context, queue queue, ended []attempt, room int) (claimed []loadedAttempt, full bool, err error) {
	unclaim := func() {
		for _, a := range claimed {
			a.release()
		}
		claimed = nil
	}
	err = s.Engine.Transact(ctx, queue.tenant, func(ctx context.Context, tx *idempotency.Tx) error {
		q := paydb.New(tx.Pipeline()) // a queued write reports its error with the next read, or the commit
		unclaim()                     // this may be a second try
		endpoint, err := q.GetWebhookEndpoint(ctx, paydb.GetWebhookEndpointParams{TenantID: queue.tenant, ID: queue.endpoint})
		deleted := errors.Is(err, pgx.ErrNoRows)
		if err != nil && !deleted {
			return err
		}
		stop, err := recordHealth(ctx, q, endpoint, ended)
		for i := 0; i < len(ended) && err == nil; i++ {
			err = recordAttempt(ctx, q, ended[i])
		}
		switch {
		case err != nil:
		case deleted:
			err = q.CancelDeliveries(ctx, paydb.CancelDeliveriesParams{TenantID: queue.tenant, EndpointID: queue.endpoint, MaxRows: cancelBatch})
		case room > 0 && !stop && !isPaused(endpoint):
			claimed, full, err = s.claim(ctx, tx.Pipeline(), endpoint, room)
		}
		return err
	})
	if err != nil {
		unclaim()
	}
	return claimed, full, err
}

func (s *sender) claim(ctx context.Context, db paydb.DBTX, endpoint paydb.WebhookEndpoint, room int) (claimed []loadedAttempt, full bool, err error) {
	q := paydb.New(db)
	due, err := q.ListDueDeliveries(ctx, paydb.ListDueDeliveriesParams{TenantID: endpoint.TenantID, EndpointID: endpoint.ID, MaxRows: int32(room)}) //nolint:gosec // it is at most window
	if err != nil || len(due) == 0 {
		return nil, false, err
	}
	ids, attempts := make([]uuid.UUID, len(due)), make(map[uuid.UUID]int32, len(due))
	for i, d := range due {
		ids[i], attempts[d.EventID] = d.EventID, d.Attempts
	}
	var (
		events []paydb.Event
		bodies []jsontext.Value
	)
	err = database.ReadPage(db, int32(len(ids)), func(q *paydb.Queries, limit int32) (err error) { //nolint:gosec // it is at most window
		if events, err = q.ListEventsByID(ctx, paydb.ListEventsByIDParams{TenantID: endpoint.TenantID, Ids: ids[:limit]}); err == nil {
			bodies, err = wire.RenderEvents(ctx, q, events)
		}
		return err
	})
	for i := 0; i < len(bodies) && err == nil; i++ {
		release, fits := s.inWindow.TryAcquire(admission.Owner{Tenant: endpoint.TenantID}, len(bodies[i]))
		if !fits {
			return claimed, true, nil
		}
		claimed = append(claimed, loadedAttempt{attempt{endpoint: endpoint, eventID: events[i].ID, number: attempts[events[i].ID] + 1}, bodies[i], release})
		err = q.StartDelivery(ctx, paydb.StartDeliveryParams{TenantID: endpoint.TenantID, EventID: events[i].ID, EndpointID: endpoint.ID, Lease: lease})
	}
	return claimed, false, err
}

func recordAttempt(ctx context.Context, q *paydb.Queries, a attempt) error {
	if a.failure == nil {
		return q.FinishDelivery(ctx, paydb.FinishDeliveryParams{TenantID: a.endpoint.TenantID, EventID: a.eventID, EndpointID: a.endpoint.ID})
	}
	backoff := min(maxBackoff, minBackoff<<min(a.number-1, 10))
	return q.FailDelivery(ctx, paydb.FailDeliveryParams{
		TenantID: a.endpoint.TenantID, EventID: a.eventID, EndpointID: a.endpoint.ID, Attempts: a.number, LastError: describe(a.failure),
		Backoff: backoff - rand.N(backoff/4), //nolint:gosec // jitter
	})
}

// recordHealth records what some attempts show about their endpoint, and reports whether that pauses or disables it.
func recordHealth(ctx context.Context, q *paydb.Queries, endpoint paydb.WebhookEndpoint, ended []attempt) (stop bool, err error) {
	ended = slices.DeleteFunc(slices.Clone(ended), func(a attempt) bool { return a.endpoint.URL != endpoint.URL })
	if len(ended) == 0 || endpoint.DisabledReason != Enabled {
		return false, nil
	}
	health, reason := paydb.RecordEndpointHealthParams{TenantID: endpoint.TenantID, ID: endpoint.ID, SeenAt: time.Now()}, Enabled
	if !slices.ContainsFunc(ended, func(a attempt) bool { return a.failure == nil }) {
		health.LastError = describe(ended[0].failure)
		if endpoint.FailingSince != nil && time.Since(*endpoint.FailingSince) > disableAfter {
			reason = disabledFailing
		}
	}
	var pause time.Duration
	for _, a := range ended {
		switch rejected, _ := errors.AsType[rejection](a.failure); {
		case rejected.status == http.StatusGone:
			reason, health.LastError = disabledGone, describe(a.failure)
		case rejected.retryAfter > pause:
			pause, health.LastError = rejected.retryAfter, describe(a.failure)
			health.PausedUntil = new(health.SeenAt.Add(pause))
		}
	}
	if health.LastError != endpoint.LastError || pause > 0 {
		err = q.RecordEndpointHealth(ctx, health)
	}
	if err == nil && reason != Enabled {
		err = q.UpdateWebhookEndpoint(ctx, paydb.UpdateWebhookEndpointParams{TenantID: endpoint.TenantID, ID: endpoint.ID, DisabledReason: &reason})
	}
	return pause > 0 || reason != Enabled, err
}

// describe returns a failure as short, valid text, though an endpoint may have chosen some of it.
func describe(failure error) string {
	quoted := fmt.Sprintf("%.200q", failure)
	return quoted[1 : len(quoted)-1]
}
