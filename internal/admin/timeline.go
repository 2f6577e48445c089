package admin

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/sekali/sekali/db/keydb"
	"github.com/sekali/sekali/db/ledger"
	"github.com/sekali/sekali/db/paydb"
	"github.com/sekali/sekali/internal/id"
)

// timeline is all that is known about some related resources of one tenant.
type timeline struct {
	*searcher
	Tenant    string
	Resources []resource
	Steps     []step
	// Truncated reports that there were more resources than are shown.
	Truncated bool

	seen map[string]bool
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
	Body                      string
}

// Charges counts the payments that succeeded, and those that still may.
func (t *timeline) Charges() (counts struct{ All, Succeeded, Unsettled int }) {
	for _, r := range t.Resources {
		if r.Kind != "payment" {
			continue
		}
		counts.All++
		switch paydb.Status(r.Status) {
		case paydb.StatusSucceeded:
			counts.Succeeded++
		case paydb.StatusFailed:
		default:
			counts.Unsettled++
		}
	}
	return counts
}

// Disputed reports whether the provider's books differ from ours on any of it.
func (t *timeline) Disputed() bool {
	return slices.ContainsFunc(t.Steps, func(s step) bool { return s.Kind == "discrepancy" })
}

func (t *timeline) sorted() *timeline {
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
	s := step{At: displayTime(k.CreatedAt), Kind: "request", About: k.Key, What: strings.Replace(k.Endpoint, ":id", "{id}", 1) + ", first sent as " + k.RequestID, Body: string(k.Body)}
	switch {
	case k.ExpiresAt == nil:
		s.Detail = "No answer is stored yet, so retries get 202 or 409."
	case k.ExpiresAt.Before(time.Now()):
		s.Detail = fmt.Sprintf("The stored answer was %d. It expired at %s, so the key is new again.", *k.ResponseStatus, displayTime(*k.ExpiresAt))
	default:
		s.Detail = fmt.Sprintf("The stored answer is %d. Retries get it until %s.", *k.ResponseStatus, displayTime(*k.ExpiresAt))
	}
	t.Steps = append(t.Steps, s)
}

func (t *timeline) addEntry(e paydb.Entry, currency string) {
	account := id.Account.Format(e.AccountID)
	if e.AccountID == ledger.ClearingID(currency) {
		account = "the clearing account"
	}
	t.note(e.CreatedAt, "ledger", id.KindOf(e.Source).Format(e.SourceID), amount(e.Amount, currency)+" on "+account, "Balance "+amount(e.Balance, currency))
}

func (t *timeline) addEvent(e paydb.Event, about string) {
	delivery := "Not sent, as the tenant had no webhook that takes it."
	switch {
	case e.DeliverAt != nil:
		delivery = fmt.Sprintf("Sent %d times, and due at %s. %s", e.Deliveries, displayTime(*e.DeliverAt), e.LastError)
	case e.DeliveredAt != nil:
		delivery = fmt.Sprintf("Delivered at %s.", displayTime(*e.DeliveredAt))
	case e.Deliveries > 0:
		delivery = fmt.Sprintf("Sent %d times, until the webhook was removed. %s", e.Deliveries, e.LastError)
	}
	t.note(e.CreatedAt, "event", about, e.Type, id.Event.Format(e.ID)+". "+delivery)
}

func (t *timeline) addDiscrepancy(d paydb.Discrepancy) {
	if !t.markSeen(d.ProviderReference + " " + d.ProviderID + " " + d.Problem) {
		return
	}
	detail := "Open."
	if d.ClosedAt != nil {
		detail = fmt.Sprintf("Closed at %s: %s", displayTime(*d.ClosedAt), d.ClosedBecause)
	}
	t.note(d.CreatedAt, "discrepancy", d.ProviderReference, fmt.Sprintf("%s: %s has %s as %s", d.Problem, d.Provider, amount(d.Amount, d.Currency), d.ProviderID), detail)
}
