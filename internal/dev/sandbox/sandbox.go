// Package sandbox is a simulated payment provider: an HTTP server with books of its
// own, whose payment methods fail in the ways that real providers do.
package sandbox

import (
	"context"
	"net/http"
	"strconv"
	"sync"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/sekali/sekali/internal/pace"
	protocol "github.com/sekali/sekali/internal/provider/sandbox"
)

// Operation is a charge, a refund or a payout.
type Operation = protocol.Operation

// The payment methods, and the statuses of an operation.
const (
	MethodOK        = protocol.MethodOK
	MethodDeclined  = protocol.MethodDeclined
	MethodSlow      = protocol.MethodSlow
	MethodLostReply = protocol.MethodLostReply
	MethodTimeout   = protocol.MethodTimeout
	MethodFlaky     = protocol.MethodFlaky
	MethodPending   = protocol.MethodPending
	MethodAbandoned = protocol.MethodAbandoned

	Succeeded = protocol.Succeeded
	Pending   = protocol.Pending
	Declined  = protocol.Declined
	Cancelled = protocol.Cancelled
)

const (
	slowDelay    = 2 * time.Second
	pendingDelay = time.Second
	keyLifetime  = 24 * time.Hour
)

// Config holds a sandbox's options.
type Config struct {
	// NoKeys ignores idempotency keys, so that a second send charges twice.
	NoKeys bool
	// WebhookURL is where notifications go, signed with WebhookSecret.
	WebhookURL, WebhookSecret string
	// Journal is a file in which the books outlive the process.
	Journal string
}

// Server is the sandbox's HTTP handler.
type Server struct {
	http.Handler
	config     Config
	closing    context.Context
	close      context.CancelFunc
	background sync.WaitGroup

	mu    sync.Mutex
	books *books
	seen  map[string]bool // the references that have been sent
}

// New opens the books, and resumes the charges and payouts that were pending in them.
func New(config Config) (*Server, error) {
	opened, err := openBooks(config.Journal)
	if err != nil {
		return nil, err
	}
	mux := http.NewServeMux()
	s := &Server{Handler: mux, config: config, books: opened, seen: map[string]bool{}}
	s.closing, s.close = context.WithCancel(context.Background())
	for _, kind := range []string{"charge", "refund", "payout"} {
		mux.HandleFunc("POST /"+kind+"s", func(w http.ResponseWriter, r *http.Request) { s.send(w, r, kind) })
		mux.HandleFunc("GET /"+kind+"s", func(w http.ResponseWriter, r *http.Request) { s.list(w, r, kind) })
		mux.HandleFunc("POST /"+kind+"s/{id}/reverse", s.act(kind, (*books).reverse))
	}
	mux.HandleFunc("POST /charges/{id}/dispute", s.act("charge", (*books).dispute))
	mux.HandleFunc("POST /charges/{id}/refund", s.act("charge", (*books).refundInDashboard))
	mux.HandleFunc("POST /disputes/{id}/win", s.act(protocol.KindDispute, (*books).win))
	mux.HandleFunc("GET /changes", s.listChanges)
	mux.HandleFunc("GET /operations", s.lookUp)
	mux.HandleFunc("POST /operations/{id}/cancel", s.cancel)
	mux.HandleFunc("GET /capabilities", s.capabilities)
	s.addPayerRoutes(mux)

	s.mu.Lock()
	defer s.mu.Unlock()
	for _, op := range opened.all {
		s.seen[op.Reference] = true
		s.payLater(*op)
	}
	return s, nil
}

// Close stops the background work, and closes the journal.
func (s *Server) Close() {
	s.close()
	s.background.Wait()
	_ = s.books.journal.Close() // it may be nil, and every line was synced
}

// Moved returns the charges, refunds or payouts that moved money.
func (s *Server) Moved(kind string) (moved []Operation) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, op := range s.books.all {
		if op.Kind == kind && op.Status == Succeeded {
			moved = append(moved, *op)
		}
	}
	return moved
}

// list answers with all that moved money, or with the part that offset and limit ask for.
func (s *Server) list(w http.ResponseWriter, r *http.Request, kind string) {
	moved := s.Moved(kind)
	if offset, err := strconv.ParseUint(r.FormValue("offset"), 10, 31); err == nil {
		moved = moved[min(int(offset), len(moved)):]
	}
	if limit, err := strconv.ParseUint(r.FormValue("limit"), 10, 31); err == nil {
		moved = moved[:min(int(limit), len(moved))]
	}
	reply(w, http.StatusOK, protocol.List{Data: moved})
}

func (s *Server) capabilities(w http.ResponseWriter, _ *http.Request) {
	var c protocol.Capabilities
	if !s.config.NoKeys {
		c.KeyLifetimeSeconds = int(keyLifetime.Seconds())
	}
	reply(w, http.StatusOK, c)
}

func (s *Server) lookUp(w http.ResponseWriter, r *http.Request) {
	var found protocol.List
	s.mu.Lock()
	for _, op := range s.books.byReference[r.URL.Query().Get("reference")] {
		found.Data = append(found.Data, withAction(r, s.books.withReversals(*op)))
	}
	s.mu.Unlock()
	reply(w, http.StatusOK, found)
}

func (s *Server) cancel(w http.ResponseWriter, r *http.Request) {
	op, err := s.endPending(r.PathValue("id"), Cancelled)
	switch {
	case err != nil:
		http.Error(w, err.Error(), http.StatusInternalServerError)
	case op.ID == "":
		reply(w, http.StatusNotFound, protocol.Refusal{NotDone: "there is no such operation"})
	default:
		reply(w, http.StatusOK, op)
	}
}

// endPending gives a pending operation a status, and returns the updated operation.
func (s *Server) endPending(id, status string) (op Operation, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if known := s.books.byID[id]; known != nil {
		op = *known
	}
	if op.Status != Pending {
		return op, nil
	}
	if op.Status = status; hasExpired(op) {
		op.Status = protocol.Expired
	}
	return s.books.save(op)
}

// wait reports whether d passed before the sandbox was closed.
func (s *Server) wait(d time.Duration) bool {
	return pace.Sleep(s.closing, d)
}

func reply[T Operation | protocol.List | protocol.Refusal | protocol.Capabilities](w http.ResponseWriter, status int, body T) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.MarshalWrite(w, body) // the caller may have disconnected
}
