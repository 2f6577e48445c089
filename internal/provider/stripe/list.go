package stripe

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	sdk "github.com/stripe/stripe-go/v85"

	"github.com/sekali/sekali/internal/provider"
)

const (
	// eventLifetime is a day less than Stripe keeps its events.
	eventLifetime = 29 * 24 * time.Hour
	// maxReadBacks ends a page of events early, so that it can be read within a timeout.
	maxReadBacks = 5
)

var errMissing = errors.New("stripe does not know an object that the request names")

// changeEvents report what happens to an object after it was created.
var changeEvents = sdk.StringSlice([]string{
	"payment_intent.succeeded", "refund.updated", "refund.failed", "charge.dispute.funds_withdrawn", "charge.dispute.funds_reinstated",
})

// Listing implements [provider.Lister]. An idle round takes three reads, so this rate stays within
// the 10,000 a month that Stripe allows any account.
func (*Adapter) Listing() provider.Listing {
	return provider.Listing{Every: 15 * time.Minute, Delay: time.Minute, ServesLookUps: true}
}

// List implements [provider.Lister]. It reads the objects that were created since the time, and
// then the events, for what has happened to older ones. A page is named by its list and the id before it.
func (a *Adapter) List(ctx context.Context, since time.Time, page string) (facts []provider.Fact, next string, err error) {
	lists := []string{"payment_intents", "refunds"}
	if time.Since(since) > eventLifetime {
		lists = append(lists, "disputes")
	}
	if !since.IsZero() {
		lists = append(lists, "events")
	}
	name, after, _ := strings.Cut(page, "/")
	at := max(0, slices.Index(lists, name))
	params, created := fullPages(), &sdk.RangeQueryParams{GreaterThanOrEqual: max(0, since.Unix())}
	if after != "" && name == lists[at] {
		params.StartingAfter = &after
	}

	withIntent := []*string{new("data.payment_intent")}
	switch lists[at] {
	case "payment_intents":
		facts, after, err = readPage(a.api.V1PaymentIntents.List(ctx, &sdk.PaymentIntentListParams{ListParams: params, CreatedRange: created}),
			func(intent *sdk.PaymentIntent) (string, provider.Fact) { return intent.ID, chargeFact(intent) })
	case "refunds":
		facts, after, err = readPage(a.api.V1Refunds.List(ctx, &sdk.RefundListParams{ListParams: params, CreatedRange: created, Expand: withIntent}),
			func(refund *sdk.Refund) (string, provider.Fact) { return refund.ID, anyRefundFact(refund) })
	case "disputes":
		facts, after, err = readPage(a.api.V1Disputes.List(ctx, &sdk.DisputeListParams{ListParams: params, CreatedRange: created, Expand: withIntent}),
			func(dispute *sdk.Dispute) (string, provider.Fact) { return dispute.ID, disputeFact(dispute) })
	case "events":
		facts, after, err = a.readEvents(ctx, &sdk.EventListParams{ListParams: params, CreatedRange: created, Types: changeEvents})
	}
	switch {
	case errors.Is(err, errMissing) && params.StartingAfter != nil: // the key is now another account's
		return nil, lists[at], nil
	case err != nil && !errors.Is(err, provider.ErrSkipped):
		return nil, "", err
	case after != "":
		next = lists[at] + "/" + after
	case at+1 < len(lists):
		next = lists[at+1]
	}
	return slices.DeleteFunc(facts, func(f provider.Fact) bool { return f.Reference == "" }), next, err
}

type listed interface {
	*sdk.PaymentIntent | *sdk.Refund | *sdk.Dispute | *sdk.Event
}

// readPage returns the facts in a list's first page, and the id of its last item if more follow.
func readPage[T listed](list *sdk.V1List[T], read func(T) (id string, fact provider.Fact)) (facts []provider.Fact, last string, err error) {
	if err := pageError(list); err != nil {
		return nil, "", err
	}
	for _, item := range list.Data() {
		id, fact := read(item)
		facts, last = append(facts, fact), id
	}
	if !list.Meta().HasMore {
		last = ""
	}
	return facts, last, nil
}

func pageError[T listed](list *sdk.V1List[T]) error {
	switch {
	case isMissing(list.Err()):
		return errMissing
	case list.Err() != nil:
		return explain(list.Err())
	case list.Data() == nil, len(list.Data()) == 0 && list.Meta().HasMore: // the SDK takes any JSON object for an empty last page
		return errUnreadable
	}
	return nil
}

// readAll returns the items of all of a list's pages.
func readAll[T listed](ctx context.Context, list *sdk.V1List[T]) (items []T, err error) {
	for item, err := range list.All(ctx) {
		if err != nil {
			return nil, explain(err)
		}
		items = append(items, item)
	}
	return items, pageError(list)
}

func fullPages() sdk.ListParams { return sdk.ListParams{Limit: new(int64(100))} }

// snapshot is the part of an event's object that is the same in every version of the API.
type snapshot struct {
	Type           string            `json:"object"`
	ID             string            `json:"id"`
	Created        int64             `json:"created"`
	Status         string            `json:"status"`
	AmountReceived int64             `json:"amount_received"`
	Currency       sdk.Currency      `json:"currency"`
	Metadata       map[string]string `json:"metadata"`
}

// readEvents is readPage for events.
func (a *Adapter) readEvents(ctx context.Context, params *sdk.EventListParams) (facts []provider.Fact, last string, skipped error) {
	list, readBacks := a.api.V1Events.List(ctx, params), 0
	if err := pageError(list); err != nil {
		return nil, "", err
	}
	for _, e := range list.Data() {
		var o snapshot
		switch {
		case e.Data == nil || json.Unmarshal(e.Data.Raw, &o) != nil:
			skipped = fmt.Errorf("%w: event %s: %s", provider.ErrSkipped, e.ID, errUnreadable.Error())
		case a.readerOf(o.Type) == nil:
		case o.Type != "dispute" && o.Created >= params.CreatedRange.GreaterThanOrEqual: // its own list has shown it
		case o.Type == "refund" && o.Metadata[referenceKey] != "" && o.Status == "succeeded": // it was polled until then
		case o.Type == "payment_intent": // its success is final, so the snapshot is still true
			facts = append(facts, chargeFact(&sdk.PaymentIntent{
				ID: o.ID, Status: sdk.PaymentIntentStatus(o.Status), AmountReceived: o.AmountReceived, Currency: o.Currency, Metadata: o.Metadata,
			}))
		case readBacks == maxReadBacks:
			return facts, last, skipped
		default:
			readBacks++
			if fact, err := a.readerOf(o.Type)(ctx, o.ID); err != nil { // it is not wrapped, or List would take errMissing for the page's
				skipped = fmt.Errorf("%w: read %s: %s", provider.ErrSkipped, o.ID, err.Error())
			} else {
				facts = append(facts, fact)
			}
		}
		last = e.ID
	}
	if !list.Meta().HasMore {
		last = ""
	}
	return facts, last, skipped
}
