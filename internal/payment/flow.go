package payment

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/jackc/pgerrcode"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/sekali/sekali/db/idempotency"
	"github.com/sekali/sekali/db/ledger"
	"github.com/sekali/sekali/db/paydb"
	"github.com/sekali/sekali/internal/database"
	"github.com/sekali/sekali/internal/id"
	"github.com/sekali/sekali/internal/provider"
	"github.com/sekali/sekali/internal/wire"
)

// An intent takes these steps, in the order of this file:
//
//  1. One transaction claims the key, writes the intent (create) and records an attempt (prepare).
//  2. With no connection held, the attempt calls the provider (send).
//  3. One transaction records what the provider said (report), and stores the answer.
//
// While the outcome is unknown, the engine repeats the steps from prepare on. Concurrent intents share the
// transactions of steps 1 and 3, so those functions take lists, and spend no round trip on a single element.

const (
	// minAttempts are made before an intent is given up, which takes about 7 seconds.
	minAttempts = 4
	// maxUnkeyedSends bounds the unanswered sends that no key protects, since each is a small risk.
	maxUnkeyedSends = 3
)

// run makes one intent for req's key, and returns the answer or the refusal.
func (s *Service) run(ctx context.Context, source paydb.Source, req idempotency.Request, p params) (idempotency.Result, error) {
	d := &draft{Ref: Ref{source, req.Scope, id.New()}, params: p, links: p.links(), key: req.Key}
	adapter := s.providerOf(source)
	if adapter == nil {
		req.Invalid = cmp.Or(req.Invalid, kinds[source].noProvider)
	} else {
		d.provider = adapter.Name()
	}
	if row := p.row(d); row != nil && req.Invalid == nil { // so that it fails no group, and reserves nothing
		req.Invalid = adapter.Check(row.describe().request)
	}
	req.Row = id.Account.Format(d.links.account)
	return s.groups[source].Do(ctx, req, d)
}

// create writes each draft's intent, or refuses it.
func (s *Service) create(ctx context.Context, tx *idempotency.Tx, tenant string, drafts []*draft) ([]idempotency.Started, error) {
	database.JoinLane(ctx, tx, tenant)
	refusals, err := insert(ctx, tx, drafts)
	if err != nil {
		return nil, err
	}
	intents, readBack := map[Ref]*intent{}, []Ref{}
	for i, d := range drafts {
		switch row := d.params.row(d); {
		case refusals[i] != nil:
		case row == nil || d.lost != nil:
			readBack = append(readBack, d.Ref)
		default:
			intents[d.Ref] = newIntent(tx, row, d.known.Now)
		}
	}
	rows, now, err := lockRows(ctx, tx, readBack)
	if err != nil {
		return nil, err
	}
	for ref, row := range rows {
		intents[ref] = newIntent(tx, row, now)
	}

	started := make([]idempotency.Started, len(drafts))
	for i, d := range drafts {
		in := intents[d.Ref]
		if refused, ok := errors.AsType[*wire.Refusal](d.params.explain(refusals[i])); ok {
			started[i].Answer, err = refused.Answer()
		} else if err = s.providerOf(d.Source).Check(in.request); err == nil { // a refund of all that is left has its amount only now
			err = in.adopt(ctx, d.lost)
			started[i].Intent = in.String()
			started[i].Prepare = func(ctx context.Context, tx *idempotency.Tx, a idempotency.Attempt) (idempotency.Call, error) {
				return s.prepare(ctx, newIntent(tx, in.kind, in.now), a.Number)
			}
		}
		if err != nil {
			return nil, err
		}
	}
	return started, nil
}

// errRenumbered is a conflict, so the engine rolls back and runs the drafts again, in smaller groups or alone.
var errRenumbered = &pgconn.PgError{Severity: "ERROR", Code: pgerrcode.SerializationFailure, Message: "a lost intent has used the reference"}

// insert names each draft for its provider, writes its row and reserves all that it needs. It returns each one's refusal, or nil.
func insert(ctx context.Context, tx *idempotency.Tx, drafts []*draft) (_ []error, err error) {
	rows := make([]jsontext.Value, len(drafts))
	for i, d := range drafts {
		d.digest = d.params.digestParts(d.known).digest(d.known.Salt)
		d.expectNumber()
		if rows[i], err = d.params.encode(d); err != nil {
			return nil, err
		}
	}
	encoded, err := json.Marshal(rows)
	if err != nil {
		return nil, err
	}
	var refusals string
	confirmed, err := confirmNumbers(ctx, tx, drafts, func() (err error) {
		refusals, err = kinds[drafts[0].Source].insert(ctx, paydb.New(tx), drafts[0].Tenant, string(encoded))
		return err
	})
	if err == nil && !confirmed {
		return nil, errRenumbered
	}
	return ledger.CheckEach(len(drafts), refusals, err)
}

// attempt is all that one call to the provider needs, once its transaction has ended.
type attempt struct {
	description
	number int32
	age    time.Duration
	// unknown counts the earlier attempts that may have moved money.
	unknown paydb.CountUnknownAttemptsRow
	// earlierMayArrive is decided before any look-up, which proves nothing about a send that is still on its way.
	earlierMayArrive bool
}

// isFirstSend reports whether nothing before this attempt can have moved money.
func (a attempt) isFirstSend() bool { return a.unknown.Total == 0 && a.providerID == "" }

// prepare decides, under the lease, whether an intent is attempted again or given up.
func (s *Service) prepare(ctx context.Context, in *intent, number int32) (_ idempotency.Call, err error) {
	if in.status != paydb.StatusProcessing {
		return nil, nil
	}
	a := attempt{description: in.description, number: number, age: in.age()}
	if number > 1 {
		a.unknown, err = in.q.CountUnknownAttempts(ctx, paydb.CountUnknownAttemptsParams{TenantID: in.Tenant, IntentID: in.ID, Margin: s.sendMargin()})
		a.request.Account, a.request.SentBy = provider.Account(a.unknown.ProviderAccount), a.unknown.SentBy
		a.earlierMayArrive = s.mayStillArrive(a)
	}
	switch unsent := a.isFirstSend(); {
	case err != nil:
		return nil, err
	case unsent && in.cancelRequested:
		return nil, in.failUnsent(ctx, wire.ReasonCancelled, "")
	case unsent && in.overdue():
		return nil, in.failUnsent(ctx, wire.ReasonExpired, "")
	case unsent && (a.unknown.Made >= minAttempts || (number > minAttempts && a.age > s.ReviewAfter)):
		return nil, in.failUnsent(ctx, wire.ReasonUnavailable, "")
	case number > minAttempts && a.age > s.ReviewAfter:
		return nil, in.transition(ctx, state{status: paydb.StatusNeedsReview, reason: wire.ReasonUnknown})
	}

	call := func(ctx context.Context) idempotency.Report {
		result := clean(provider.WithRetryAfter(ctx, func(ctx context.Context) provider.Result { return s.send(ctx, a) }))
		report := s.groups[a.Source].Report(&reply{attempt: a, result: result})
		report.Row, report.RetryAfter = id.Account.Format(a.accountID), result.RetryAfter
		return report
	}
	created := paydb.CreateAttemptParams{TenantID: in.Tenant, IntentID: in.ID, Number: number, Timeout: s.Timeout}
	if s.serves(in.Source, in.provider) {
		created.ProviderAccount = string(s.providerOf(in.Source).Account())
	}
	return call, in.q.CreateAttempt(ctx, created)
}

// send sends the request if that cannot move the money twice. It returns NotDone if it sent nothing.
func (s *Service) send(ctx context.Context, a attempt) provider.Result {
	notSent := func(why string) provider.Result { return provider.Result{Outcome: provider.NotDone, Message: why} }
	if !s.serves(a.Source, a.provider) {
		return notSent("its provider, " + a.provider + ", is not the one in use")
	}
	p := s.providerOf(a.Source)
	// It may have adopted a record that the provider has already. And its idempotency key protects nothing in another account.
	if a.providerID != "" || !p.Account().SameKey(a.request.Account) {
		found := s.lookUp(ctx, a.request)
		if !found.Found() {
			return notSent("it can only be looked up, and was not found. " + found.Message)
		}
		return found
	}
	lifetime, err := p.KeyLifetime(ctx)
	if err != nil {
		return notSent(err.Error())
	}
	// The key is no older than the intent, and has to be remembered until this send arrives. A negative age
	// means that the clock has stepped back, and says nothing about the key.
	keyed := a.age >= 0 && a.age+s.Lease < lifetime
	if keyed && a.unknown.Total == 0 {
		return p.Send(ctx, a.request)
	}

	// Look first even with a live key, since the provider may have stored an error under it, and would replay that.
	looking, cancel := context.WithTimeout(ctx, s.Timeout/2)
	defer cancel()
	found := s.lookUp(looking, a.request)
	switch {
	case found.IsFallbackAction && keyed: // the key replays the reply that was lost
		if replay := p.Send(ctx, a.request); replay.Found() {
			return replay
		}
		return found
	case found.Found():
		return found
	case a.request.Digest.Differs(found.Digest):
		return notSent("another request has its reference, and " + found.Message)
	case keyed:
	case found.Outcome != provider.NotDone:
		return notSent("the look-up failed: " + found.Message)
	case a.earlierMayArrive:
		return notSent("an earlier send may still arrive")
	case a.unknown.Total >= maxUnkeyedSends:
		return notSent("too many sends went unanswered")
	}
	return p.Send(ctx, a.request)
}

// reply is an attempt with its result.
type reply struct {
	attempt
	result provider.Result

	// Each transaction that tries to record it sets these. row is nil if the intent has been lost.
	row kind
	now time.Time
}

// lockReplied locks and reads the intents of some replies.
func lockReplied(ctx context.Context, tx *idempotency.Tx, replies []idempotency.Reported[*reply]) error {
	locked, now, err := lockRows(ctx, tx, mapAll(replies, func(r idempotency.Reported[*reply]) Ref { return r.Value.Ref }))
	for _, r := range replies {
		r.Value.row, r.Value.now = locked[r.Value.Ref], now
	}
	return err
}

// report records what the provider said in each attempt, and returns the answers. It does so even if a lease has
// ended: that decides only who may send, give up or choose another reference.
func (s *Service) report(ctx context.Context, tx *idempotency.Tx, _ string, replies []idempotency.Reported[*reply]) (answers []idempotency.Answer, err error) {
	answers, together := make([]idempotency.Answer, len(replies)), &settlements{}
	for i := 0; i < len(replies) && err == nil; i++ {
		r := replies[i]
		if r.Value.row == nil {
			err = s.reportLost(ctx, tx, r.Value.attempt, r.Value.result)
			continue
		}
		in := newIntent(tx, r.Value.row, r.Value.now)
		in.together = together
		if err = s.finishAttempt(ctx, in, r.Value.attempt, r.Value.result, r.Leased); err == nil {
			answers[i], err = in.kind.answer()
		}
	}
	if err != nil {
		return nil, err
	}
	return answers, together.write(ctx, paydb.New(tx.Pipeline()))
}

// finishAttempt applies the result of an attempt to its intent.
func (s *Service) finishAttempt(ctx context.Context, in *intent, a attempt, result provider.Result, leased bool) error {
	finished := paydb.FinishAttemptParams{
		TenantID: in.Tenant, IntentID: in.ID, Number: a.number, Outcome: paydb.Outcome(result.Outcome), Message: redact(result.Message, a.request),
		RateLimited: result.Outcome == provider.NotDone && result.RetryAfter > 0,
	}
	taken := belongsToAnother(a.request, result)
	if taken {
		finished.Outcome, finished.Message = paydb.OutcomeNotDone, "the provider has another request under this reference"
	}
	if err := in.q.FinishAttempt(ctx, finished); err != nil {
		return err
	}
	if err := s.settle(ctx, in, a.request.Reference, result); err != nil {
		return err
	}
	if !leased || in.status != paydb.StatusProcessing {
		return nil
	}
	if result.Permanent && a.isFirstSend() {
		return in.failUnsent(ctx, wire.ReasonDeclined, result.Message)
	}
	// A send of ours that is still on its way could yet move money under the old reference.
	if taken && !a.earlierMayArrive {
		return s.renumber(ctx, in)
	}
	return nil
}

// reportLost is finishAttempt for an intent that a failover lost during the call. Its client may have resent it since.
func (s *Service) reportLost(ctx context.Context, tx *idempotency.Tx, a attempt, result provider.Result) error {
	resent, err := findOrRecordUnknown(ctx, tx, a.provider, a.Source, a.request.Reference, result)
	if err != nil || resent == nil {
		return err
	}
	in, err := s.lock(ctx, tx, *resent)
	if err != nil {
		return err
	}
	return s.settle(ctx, in, a.request.Reference, result)
}
