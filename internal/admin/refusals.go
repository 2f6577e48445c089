package admin

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/sekali/sekali/db/keydb"
	"github.com/sekali/sekali/internal/id"
)

// maxKeysRead bounds the keys of one retention that are read for refusals.
const maxKeysRead = 100_000

// findRefusals adds the refused requests whose answers name a resource on the page, such as a second payment for
// an order. No index leads to them, but they came after the resource, which says when their keys expire at the earliest.
func (t *timeline) findRefusals(ctx context.Context) error {
	var patterns []string
	since := map[time.Duration]time.Time{}
	for _, r := range t.Resources {
		kind, resourceID := id.Identify(r.ID)
		if kind == id.Account { // every refusal for lack of funds names one too
			patterns = append(patterns, `"existing_id":"`+r.ID)
		} else {
			patterns = append(patterns, r.ID)
		}
		for _, retention := range t.retentionsOf(kind) {
			if made, ok := since[retention]; resourceID.Version() == 7 && (!ok || id.TimeOf(resourceID).Before(made)) {
				since[retention] = id.TimeOf(resourceID)
			}
		}
	}
	now := time.Now()
	until := now
	for _, retention := range slices.Sorted(maps.Keys(since)) {
		earliest, latest := since[retention].Add(retention-earlierBy), now.Add(retention+laterBy)
		if end, err := t.keys.FindEndOfKeyScan(ctx, keydb.FindEndOfKeyScanParams{Earliest: earliest, Latest: latest, MaxRead: maxKeysRead}); err == nil {
			latest = end
		} else if ignoreNoRows(err) != nil {
			return err
		}
		keys, err := t.keys.ListRefusedKeys(ctx, keydb.ListRefusedKeysParams{
			TenantID: t.Tenant, Earliest: earliest, Latest: latest, Pattern: strings.Join(patterns, "|"), MaxRows: maxRows,
		})
		if err != nil {
			return err
		}
		for _, key := range keys {
			t.addKey(key)
		}
		if len(keys) == maxRows {
			latest = *keys[maxRows-1].ExpiresAt
		}
		if reached := latest.Add(-retention); reached.Before(until) {
			until = reached
		}
		t.RefusalsUntil = new(displayTime(until))
	}
	t.RefusalsCutShort = until.Before(now)
	return nil
}

// retentionsOf returns the retentions of the requests that can be refused because of a kind of resource.
func (c Config) retentionsOf(kind id.Kind) []time.Duration {
	switch kind {
	case id.Transfer, id.Transaction, id.Hold:
		return []time.Duration{c.RetentionTransfers}
	case id.Payment, id.Refund, id.Payout:
		return []time.Duration{c.RetentionPayments}
	case id.Order:
		return []time.Duration{c.Retention, c.RetentionPayments}
	case id.Account, id.WebhookEndpoint:
		return []time.Duration{c.Retention}
	}
	return nil
}
