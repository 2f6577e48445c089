package admin

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/google/uuid"

	"github.com/sekali/sekali/db/keydb"
	"github.com/sekali/sekali/db/ledger"
	"github.com/sekali/sekali/db/paydb"
	"github.com/sekali/sekali/internal/id"
	"github.com/sekali/sekali/internal/wire"
)

// timeline is all that is known about some related resources of one tenant.
type timeline struct {
	*searcher
	*related
	Tenant     string
	Resources  []resource
	Steps      []step
	Statements []statement
	Duplicates duplicates
	// RefusalsUntil is the time up to which refused requests were looked for. RefusalsCutShort reports that it is in the past.
	RefusalsUntil    *displayTime
	RefusalsCutShort bool

	payments      []paydb.Payment
	changes       []providerChange
	intents       []intent
	adjustments   []paydb.Adjustment
	discrepancies []paydb.Discrepancy
	endpoints     []paydb.WebhookEndpoint
	refusals      int
	seen          map[string]bool
}

type resource struct {
	Kind, ID, Status, Amount, Note string
	Reference                      *string
	Metadata                       map[string]string
	Links                          []link
}

// link leads to the page of a related resource.
type link struct{ Label, ID string }

// linkTo returns one link, or none if u is nil.
func linkTo(label string, kind id.Kind, u *uuid.UUID) []link {
	if u == nil {
		return nil
	}
	return []link{{label, kind.Format(*u)}}
}

func linkToSplits(direction string, accountIDs []uuid.UUID, amounts []int64, currency string) (links []link) {
	for i, accountID := range accountIDs {
		links = append(links, link{"Split: " + amount(amounts[i], currency) + " " + direction, id.Account.Format(accountID)})
	}
	return links
}

type step struct {
	At                        displayTime
	Kind, About, What, Detail string
	// These are set for a request.
	RequestID, Body string
}

// Link returns the address of a search for text in the timeline's tenant.
func (t *timeline) Link(text string) string {
	return form{Tenant: cmp.Or(t.Tenant, t.form.Tenant), Query: text}.url()
}

// complete adds what can be worked out only once all of the page's resources are known.
func (t *timeline) complete(ctx context.Context) error {
	for _, in := range t.intents {
		t.noteNotifications(in)
		t.noteOwnCheck(in)
	}
	if err := t.findRefusals(ctx); err != nil || t.IsPaged() {
		return err
	}
	return t.findDuplicates(ctx)
}

// HasIntents reports whether the headline counts any payment, refund or payout.
func (t *timeline) HasIntents() bool { return len(t.intents) > 0 }

// Reconciled returns how far the books have been compared with those of each provider on the page.
func (t *timeline) Reconciled() []reconciliation {
	return slices.DeleteFunc(slices.Clone(t.reconciliations), func(r reconciliation) bool {
		return !slices.ContainsFunc(t.intents, func(in intent) bool { return in.provider == r.Provider })
	})
}

// HasRequests reports whether any key is shown.
func (t *timeline) HasRequests() bool {
	return slices.ContainsFunc(t.Steps, func(s step) bool { return s.Kind == "request" })
}

// sorted puts the resources and the steps in the order in which they were made, whichever was found first.
func (t *timeline) sorted() *timeline {
	withoutPrefix := func(r resource) string { return r.ID[strings.LastIndex(r.ID, "_"):] }
	slices.SortStableFunc(t.Resources, func(a, b resource) int { return strings.Compare(withoutPrefix(a), withoutPrefix(b)) })
	slices.SortStableFunc(t.adjustments, func(a, b paydb.Adjustment) int { return a.CreatedAt.Compare(b.CreatedAt) })
	slices.SortStableFunc(t.Steps, func(a, b step) int { return time.Time(a.At).Compare(time.Time(b.At)) })
	return t
}

// markSeen records name, and reports whether it was new.
func (t *timeline) markSeen(name string) bool {
	defer func() { t.seen[name] = true }()
	return !t.seen[name]
}

func (t *timeline) note(at time.Time, kind, about, what, detail string) {
	t.Steps = append(t.Steps, step{At: displayTime(at), Kind: kind, About: about, What: what, Detail: detail})
}

func (t *timeline) addKey(k keydb.Key) {
	if !t.markSeen(k.Endpoint + " " + k.Key) {
		return
	}
	s := step{At: displayTime(k.CreatedAt), Kind: "request", About: k.Key, What: wire.ShowEndpoint(k.Endpoint), RequestID: k.RequestID, Body: withoutSecrets(k.Body)}
	// A request arrived before all that it caused. The ids that version 1 stored are random, and give some distant time.
	if arrived, ok := id.TimeOfRequest(k.RequestID); ok && arrived.Sub(k.CreatedAt).Abs() < time.Hour {
		s.At = displayTime(slices.MinFunc([]time.Time{arrived, k.CreatedAt}, time.Time.Compare))
	}
	var problem struct {
		Code string `json:"code"`
	}
	if isRefusal(k) {
		t.refusals++
		if k.Intent == nil { // otherwise it was tried, and the provider declined it
			s.What += " was refused"
		}
		_ = json.Unmarshal(k.Body, &problem) // without a code, the status is still shown
	}
	answer := func() string { return sentences(fmt.Sprint(*k.ResponseStatus), problem.Code) }
	switch {
	case k.ExpiresAt == nil:
		s.Detail = "No answer is stored yet, so retries get 202 or 409."
	case string(k.Fingerprint) == "cancelled":
		s.Detail = fmt.Sprintf("The client cancelled this key, so nothing was done. Requests with it are refused until %s.", displayTime(*k.ExpiresAt))
	case k.ExpiresAt.Before(time.Now()):
		s.Detail = fmt.Sprintf("The stored answer was %s. It expired at %s, so the key is new again.", answer(), displayTime(*k.ExpiresAt))
	default:
		s.Detail = fmt.Sprintf("The stored answer is %s. Retries get it until %s.", answer(), displayTime(*k.ExpiresAt))
	}
	t.Steps = append(t.Steps, s)
}

func isRefusal(k keydb.Key) bool {
	return k.ResponseStatus != nil && *k.ResponseStatus >= http.StatusBadRequest
}

func (t *timeline) addEntry(e paydb.Entry, currency string) {
	account := id.Account.Format(e.AccountID)
	switch e.AccountID {
	case ledger.ClearingID(currency):
		account = "the clearing account"
	case ledger.PayoutClearingID(currency):
		account = "the payouts' clearing account"
	case ledger.ShortfallID(currency):
		account = "the shortfall account"
	}
	t.note(e.CreatedAt, "ledger", id.KindOf(e.Source).Format(e.SourceID), amount(e.Amount, currency)+" on "+account, "Balance "+amount(e.Balance, currency))
}

func (t *timeline) addEvent(e paydb.Event, deliveries []paydb.Delivery, about string) {
	detail := id.Event.Format(e.ID) + "."
	if len(deliveries) == 0 {
		detail += " No webhook took it."
	}
	for _, d := range deliveries {
		endpoint := id.WebhookEndpoint.Format(d.EndpointID)
		switch {
		case d.DeliverAt != nil:
			detail += fmt.Sprintf(" Sent %d times to %s, and due at %s. %s", d.Attempts, endpoint, displayTime(*d.DeliverAt), d.LastError)
		case d.DeliveredAt != nil:
			detail += fmt.Sprintf(" Delivered at %s to %s.", displayTime(*d.DeliveredAt), endpoint)
		default:
			detail += fmt.Sprintf(" Sent %d times to %s, until the webhook was removed. %s", d.Attempts, endpoint, d.LastError)
		}
	}
	t.note(e.CreatedAt, "event", about, e.Type, detail)
}

func (t *timeline) addDiscrepancy(d paydb.Discrepancy) {
	if !t.markSeen(nameOf(d)) {
		return
	}
	t.discrepancies = append(t.discrepancies, d)
	t.note(d.CreatedAt, "discrepancy", d.ProviderReference, d.Problem, describe(d))
	if d.ClosedAt != nil {
		what := "The discrepancy was closed"
		if d.ClosedBy != "" {
			what += " by " + d.ClosedBy
		}
		t.note(*d.ClosedAt, "operator", d.ProviderReference, what, "Reason: "+d.ClosedBecause)
	}
}

func nameOf(d paydb.Discrepancy) string {
	return d.ProviderReference + " " + d.ProviderID + " " + d.Problem
}
