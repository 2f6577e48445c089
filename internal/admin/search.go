package admin

import (
	"context"
	"errors"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/sekali/sekali/db/keydb"
	"github.com/sekali/sekali/db/paydb"
	"github.com/sekali/sekali/internal/id"
)

const (
	// maxTenants is the most tenants that one search shows.
	maxTenants = 25
	// maxMatches is the most resources that a text is matched with. More may be related to those.
	maxMatches = 1000
)

// searcher gathers a timeline for each tenant in which a text is a key, a reference or an id.
type searcher struct {
	Config
	form
	// TooMany reports that the text matched more than was read.
	TooMany bool
	// Scan is nil unless the indexes left the text unexplained.
	Scan *scan

	pageNumber      int
	pay             *paydb.Queries
	keys            *keydb.Queries
	timelines       map[string]*timeline
	reconciliations []reconciliation
}

func (s *searcher) run(ctx context.Context, tenants []string) (err error) {
	if s.pageNumber, err = parsePage(s.Page); err != nil {
		return err
	}
	if s.reconciliations, err = readReconciliations(ctx, s.pay); err != nil {
		return err
	}
	// Pasted text often has spaces around it, but a reference may really have them, so try both.
	for _, text := range slices.Compact([]string{s.Query, strings.TrimSpace(s.Query)}) {
		if account, number, ok := parseEntryID(text); ok {
			text, s.Cursor = id.Account.Format(account), number
		}
		for _, find := range []finder{s.findKeys, s.findRequest, s.findResources, s.findDiscrepancies} {
			if err := s.findAndGather(ctx, find, tenants, text); err != nil {
				return err
			}
		}
	}
	if text := strings.TrimSpace(s.Query); s.needsScan(text) {
		if err := s.findAndGather(ctx, s.scanIntents, tenants, text); err != nil {
			return err
		}
	}
	for _, t := range s.timelines {
		if err := t.complete(ctx); err != nil {
			return err
		}
	}
	return nil
}

// finder puts what a text names in line on its tenant's timeline.
type finder func(ctx context.Context, tenants []string, text string) error

func (s *searcher) findAndGather(ctx context.Context, find finder, tenants []string, text string) error {
	if err := find(ctx, tenants, text); err != nil {
		return err
	}
	for _, t := range s.timelines {
		if err := t.gather(ctx); err != nil {
			return err
		}
	}
	return nil
}

// Timelines returns what was found, in the order of the tenants' names.
func (s *searcher) Timelines() (found []*timeline) {
	for _, tenant := range slices.Sorted(maps.Keys(s.timelines)) {
		found = append(found, s.timelines[tenant].sorted())
	}
	return found
}

// LogCommand returns how to find the query in the log, if it looks like a request's id.
func (s *searcher) LogCommand() string {
	if text := strings.TrimSpace(s.Query); strings.HasPrefix(text, id.RequestPrefix) {
		return "grep -F " + shellWord(text)
	}
	return ""
}

func (s *searcher) timeline(tenant string) *timeline {
	if s.timelines[tenant] == nil {
		s.timelines[tenant] = &timeline{searcher: s, related: &related{found: map[relative]bool{}}, Tenant: tenant, seen: map[string]bool{}}
	}
	return s.timelines[tenant]
}

// inScope reports whether the page may show a tenant's row. A row with no tenant could be any tenant's.
func (s *searcher) inScope(tenant string) bool {
	return s.Tenant == "" || tenant == s.Tenant || tenant == ""
}

func (s *searcher) findKeys(ctx context.Context, tenants []string, text string) error {
	keys, err := s.keys.SearchKeys(ctx, keydb.SearchKeysParams{Tenants: tenants, Key: text, MaxRows: maxTenants + 1})
	s.TooMany = s.TooMany || len(keys) > maxTenants
	for i := 0; i < len(keys) && err == nil; i++ {
		err = s.followKey(ctx, keys[i])
	}
	return err
}

// findRequest finds the key that a request claimed. No index has request ids, but the time in
// the id says roughly when the key expires, or else what the id of its intent is.
func (s *searcher) findRequest(ctx context.Context, tenants []string, text string) error {
	arrived, ok := id.TimeOfRequest(text)
	if !ok {
		return nil
	}
	earliest, latest := arrived.Add(-earlierBy), arrived.Add(laterBy)
	key, err := keydb.Key{}, pgx.ErrNoRows
	for _, kind := range []id.Kind{id.Payment, id.Refund, id.Payout} {
		if errors.Is(err, pgx.ErrNoRows) {
			key, err = s.keys.FindKeyOfRequestByIntent(ctx, keydb.FindKeyOfRequestByIntentParams{
				Tenants: tenants, FirstIntent: kind.Format(id.FirstAt(earliest)), LastIntent: kind.Format(id.FirstAt(latest)), RequestID: text,
			})
		}
	}
	for _, retention := range []time.Duration{s.Retention, s.RetentionPayments, s.RetentionTransfers} {
		if errors.Is(err, pgx.ErrNoRows) {
			key, err = s.keys.FindKeyOfRequest(ctx, keydb.FindKeyOfRequestParams{Earliest: earliest.Add(retention), Latest: latest.Add(retention), RequestID: text})
		}
	}
	if err != nil || !s.inScope(key.TenantID) {
		return ignoreNoRows(err)
	}
	return s.followKey(ctx, key)
}

// idInRefusal matches what a refusal can name as its cause, such as the payment that has the reference.
// It leaves out accounts, whose statements would bury the answer.
var idInRefusal = regexp.MustCompile(`\b(?:tr|txn|hold|ord|pay|re|po)_[0-9a-z]{26}\b`)

// followKey adds a key, and whatever its answer is about.
func (s *searcher) followKey(ctx context.Context, key keydb.Key) error {
	s.timeline(key.TenantID).addKey(key)
	var answer struct {
		ID string `json:"id"`
	}
	_ = json.Unmarshal(key.Body, &answer) // an unfinished key has no body
	names := []string{answer.ID, path.Base(key.Location)}
	if key.Intent != nil {
		names = append(names, strings.Split(*key.Intent, "/")[0]) // a cancellation is named after its payment
	}
	if isRefusal(key) {
		names = append(names, idInRefusal.FindAllString(string(key.Body), pageSize)...)
	}
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		if _, resource := id.Identify(name); resource != uuid.Nil {
			if err := s.addMatches(ctx, paydb.SearchResourcesParams{Tenants: []string{key.TenantID}, ID: resource}); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *searcher) findResources(ctx context.Context, tenants []string, text string) error {
	_, resource := id.Identify(text)
	return s.addMatches(ctx, paydb.SearchResourcesParams{Tenants: tenants, ID: resource, Text: text, KeyHash: id.HashKey(text)})
}

func (s *searcher) addMatches(ctx context.Context, params paydb.SearchResourcesParams) error {
	params.MaxRows = maxMatches + 1
	matches, err := s.pay.SearchResources(ctx, params)
	s.TooMany = s.TooMany || len(matches) > maxMatches
	for i := 0; i < len(matches) && err == nil; i++ {
		switch m := matches[i]; {
		case !s.inScope(m.TenantID):
		case s.timelines[m.TenantID] == nil && len(s.timelines) >= maxTenants:
			s.TooMany = true
		case id.KindOf(m.Kind) == id.Event:
			err = s.addResourceOfEvent(ctx, m.TenantID, m.ID)
		default:
			s.timeline(m.TenantID).add(id.KindOf(m.Kind), m.ID)
		}
	}
	return err
}

// addResourceOfEvent adds what an event is about.
func (s *searcher) addResourceOfEvent(ctx context.Context, tenant string, eventID uuid.UUID) error {
	e, err := s.pay.GetEvent(ctx, paydb.GetEventParams{TenantID: tenant, ID: eventID})
	if err != nil {
		return err
	}
	return s.addMatches(ctx, paydb.SearchResourcesParams{Tenants: []string{tenant}, ID: e.ResourceID})
}

// findDiscrepancies finds money that only a discrepancy names, such as a second charge for one payment.
func (s *searcher) findDiscrepancies(ctx context.Context, _ []string, text string) error {
	if text == "" {
		return nil
	}
	found, err := s.pay.SearchDiscrepancies(ctx, paydb.SearchDiscrepanciesParams{Text: text, MaxRows: maxRows})
	for _, d := range found {
		switch {
		case !s.inScope(d.TenantID) || s.shows(d):
		case d.IntentID == nil:
			s.timeline(d.TenantID).addDiscrepancy(d)
		default:
			s.timeline(d.TenantID).addDiscrepancy(d)
			s.timeline(d.TenantID).add(id.KindOf(d.Source), *d.IntentID)
		}
	}
	return err
}

// shows reports whether some timeline has d already.
func (s *searcher) shows(d paydb.Discrepancy) bool {
	for _, t := range s.timelines {
		if t.seen[nameOf(d)] {
			return true
		}
	}
	return false
}
