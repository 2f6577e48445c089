package admin

import (
	"cmp"
	"context"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/google/uuid"

	"github.com/sekali/sekali/db/keydb"
	"github.com/sekali/sekali/db/paydb"
	"github.com/sekali/sekali/internal/id"
	"github.com/sekali/sekali/internal/payment"
)

// maxMatches is the most resources that one search shows.
const maxMatches = 25

// search returns a timeline for each tenant in which query is a key, a reference or an id.
func (c Config) search(ctx context.Context, db paydb.DBTX, query string) ([]*timeline, error) {
	s := searcher{Config: c, pay: paydb.New(db), keys: keydb.New(db), timelines: map[string]*timeline{}}
	tenants, err := s.pay.ListTenantNames(ctx)
	if err != nil {
		return nil, err
	}
	// Pasted text often has spaces around it, but a reference may really have them, so try both.
	for _, text := range slices.Compact([]string{query, strings.TrimSpace(query)}) {
		if err := s.find(ctx, tenants, text); err != nil {
			return nil, err
		}
	}
	var found []*timeline
	for _, tenant := range slices.Sorted(maps.Keys(s.timelines)) {
		found = append(found, s.timelines[tenant].sorted())
	}
	return found, nil
}

// searcher gathers one search's timelines.
type searcher struct {
	Config
	pay       *paydb.Queries
	keys      *keydb.Queries
	timelines map[string]*timeline
}

func (s *searcher) timeline(tenant string) *timeline {
	if s.timelines[tenant] == nil {
		s.timelines[tenant] = &timeline{searcher: s, Tenant: tenant, seen: map[string]bool{}}
	}
	return s.timelines[tenant]
}

func (s *searcher) find(ctx context.Context, tenants []string, text string) error {
	keys, err := s.keys.SearchKeys(ctx, keydb.SearchKeysParams{Tenants: tenants, Key: text, MaxRows: maxMatches})
	if err != nil {
		return err
	}
	for _, key := range keys {
		t := s.timeline(key.TenantID)
		t.addKey(key)
		var shown struct {
			ID string `json:"id"`
		}
		_ = json.Unmarshal(key.Body, &shown) // a PATCH has no Location, and a refusal has neither a Location nor an id
		if kind, resource := id.Identify(cmp.Or(shown.ID, path.Base(key.Location))); resource != uuid.Nil {
			if err := t.add(ctx, kind, resource); err != nil {
				return err
			}
		}
	}

	_, resource := id.Identify(text)
	matches, err := s.pay.SearchResources(ctx, paydb.SearchResourcesParams{
		Tenants: tenants, ID: resource, Text: text, KeyHash: payment.HashKey(text), MaxRows: maxMatches + 1,
	})
	for i := 0; i < len(matches) && err == nil; i++ {
		t := s.timeline(matches[i].TenantID)
		t.Truncated = t.Truncated || len(matches) > maxMatches
		err = t.add(ctx, id.KindOf(matches[i].Kind), matches[i].ID)
	}
	if err != nil {
		return err
	}

	discrepancies, err := s.pay.FindDiscrepancies(ctx, text)
	for _, d := range discrepancies {
		s.timeline(d.TenantID).addDiscrepancy(d)
	}
	return err
}
