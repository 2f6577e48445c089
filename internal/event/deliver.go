package event

import (
	"context"
	"sync"
	"time"

	"github.com/google/uuid"

	"github.com/sekali/sekali/db/idempotency"
	"github.com/sekali/sekali/db/idempotency/admission"
	"github.com/sekali/sekali/db/paydb"
	"github.com/sekali/sekali/internal/id"
	"github.com/sekali/sekali/internal/pace"
	"github.com/sekali/sekali/internal/wire"
)

const (
	deliverEvery = 500 * time.Millisecond
	// queuesPage is how many waiting deliveries are read at a time to find their endpoints.
	queuesPage = 200
	// window is how many events an instance sends to one endpoint at once, besides the slow sends.
	window = 32
	// A send that has taken slowAfter leaves the window, so that the others go on.
	slowAfter = 250 * time.Millisecond
	// The tenants share these bytes. A send counts as its body while it is in the window, and as its body and
	// connectionSize once it has left.
	windowBudget, slowBudget = 16 << 20, 24 << 20
	connectionSize           = 64 << 10
	// fullPause is how long an endpoint waits when its tenant has no bytes left, unless one of its own sends succeeds.
	fullPause = 2 * time.Second
)

// queue names the deliveries to one endpoint.
type queue struct {
	tenant   string
	endpoint uuid.UUID
}

// sender is what an instance's deliveries share.
type sender struct {
	*Worker
	clients        clients
	inWindow, slow admission.Limiter
}

// Deliver sends events until ctx ends. Each endpoint with events due has a goroutine of its own, which
// holds no connection to the database while it sends, so a dead endpoint delays no other.
func (w *Worker) Deliver(ctx context.Context) {
	s := &sender{Worker: w, clients: newClients(w.Allowed), inWindow: admission.Limiter{Capacity: windowBudget}, slow: admission.Limiter{Capacity: slowBudget}}
	defer s.clients.close()
	var (
		draining sync.WaitGroup
		busy     sync.Map // of queue
	)
	defer draining.Wait()
	pace.Every(ctx, deliverEvery, w.Log, "list the endpoints with events due", func() error {
		due, err := w.listDueQueues(ctx)
		for q := range due {
			if _, started := busy.LoadOrStore(q, true); !started {
				draining.Go(func() {
					defer busy.Delete(q)
					s.drain(ctx, q)
				})
			}
		}
		return err
	})
}

func (w *Worker) listDueQueues(ctx context.Context) (map[queue]bool, error) {
	ctx, cancel := context.WithTimeout(ctx, listTimeout)
	defer cancel()
	q, due, tenants := paydb.New(idempotency.Lookups(w.Pool)), map[queue]bool{}, []string{}
	for page, read := (paydb.ListDeliveryQueuesParams{MaxRows: queuesPage}), int64(queuesPage); read == queuesPage; {
		found, err := q.ListDeliveryQueues(ctx, page)
		if read = 0; err != nil {
			return nil, err
		}
		for _, f := range found {
			if f.IsDue {
				due[queue{f.TenantID, f.EndpointID}], tenants = true, append(tenants, f.TenantID)
			}
			page.AfterTenantID, page.AfterEndpointID, read = f.TenantID, f.EndpointID, read+f.Deliveries
		}
	}
	if len(due) == 0 {
		return due, nil
	}
	paused, err := q.ListPausedEndpoints(ctx, tenants)
	for _, p := range paused {
		delete(due, queue{p.TenantID, p.ID})
	}
	return due, err
}

// drain sends a queue's due events until there are none, and every send has ended. Each turn is one
// transaction, which records the attempts that have ended and claims as many as the window has room for.
func (s *sender) drain(ctx context.Context, q queue) {
	var (
		working   = context.WithoutCancel(ctx) // a shutdown lets the sends finish, and records them
		reports   = make(chan report, window)
		tick      = time.Tick(deliverEvery)
		ended     []attempt
		sending   int
		free      = window
		failures  int // since the last success or tick, so that a dead endpoint is not tried at full speed
		fullUntil time.Time
		batch     = window // is how many to read at once, which is few while they are large
	)
	for {
		room := min(batch, max(0, free-failures))
		if ctx.Err() != nil || time.Now().Before(fullUntil) {
			room = 0
		}
		if room > 0 || len(ended) > 0 {
			claimed, full, err := s.recordAndClaim(working, q, ended, room)
			if full {
				fullUntil = time.Now().Add(fullPause)
			}
			if room > 0 {
				batch = nextBatch(claimed, full)
			}
			if ended = nil; err != nil { // their leases will run out
				s.Log.ErrorContext(ctx, "deliver events", "tenant", q.tenant, "endpoint", id.WebhookEndpoint.Format(q.endpoint), "error", err)
			}
			for _, a := range claimed {
				sending, free = sending+1, free-1
				go s.attempt(working, a, reports)
			}
		}
		if sending == 0 {
			pace.Sleep(ctx, time.Until(fullUntil))
			return
		}
		for waiting := true; waiting; waiting = len(reports) > 0 {
			select {
			case <-tick:
				failures = 0
			case r := <-reports:
				if r.leavesWindow {
					free++
				}
				if r.ended == nil {
					continue
				}
				if ended, sending, failures = append(ended, *r.ended), sending-1, failures+1; r.ended.failure == nil {
					failures, fullUntil = 0, time.Time{}
				}
			}
		}
	}
}

// nextBatch returns how many events would be about a page, if they are like those just claimed.
func nextBatch(claimed []loadedAttempt, full bool) int {
	largest := 1
	for _, a := range claimed {
		largest = max(largest, len(a.body))
	}
	if full {
		return 1
	}
	return max(1, wire.MaxPageSize/largest)
}

// report says that a send has left the window, or has ended, or both.
type report struct {
	leavesWindow bool
	ended        *attempt
}

func (s *sender) attempt(ctx context.Context, a loadedAttempt, reports chan<- report) {
	ended, sent := a.attempt, make(chan error, 1)
	go func() { sent <- s.clients.send(ctx, a.endpoint, id.Event.Format(a.eventID), a.body) }()
	select {
	case ended.failure = <-sent:
	case <-time.After(slowAfter):
		if release, fits := s.slow.TryAcquire(admission.Owner{Tenant: a.endpoint.TenantID}, connectionSize+len(a.body)); fits {
			defer release()
			a.release()
			reports <- report{leavesWindow: true}
			ended.failure = <-sent
			reports <- report{ended: &ended}
			return
		}
		ended.failure = <-sent
	}
	a.release()
	reports <- report{leavesWindow: true, ended: &ended}
}
