package idempotency

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/sekali/sekali/db/idempotency/internal/enginedb"
)

// Claims holds the arguments of the SQL function idempotency.claim_all. If Scope is empty, pass NULL for it.
type Claims struct {
	Scope                            string
	Scopes                           []string
	Endpoint                         string
	Keys                             []string
	Fingerprints                     [][]byte
	RequestIds                       []string //nolint:revive // sqlc chooses this name
	Retention                        time.Duration
	Statuses                         []int32
	ContentTypes, Locations, Headers []string
	Bodies                           [][]byte
}

// Verdict is what idempotency.claim_all has returned for one key, with zero for NULL. Body is its bytes.
type Verdict struct {
	Verdict                        string
	Status                         int32
	ContentType, Location, Headers string
	Body                           []byte
	RequestID                      string
	ExpiresAt                      time.Time
}

// Claimed is what a [Statement] has done with one item.
type Claimed struct {
	Verdict Verdict
	// Refusal is set if the statement has won the item's key, made no effect, and deleted the key again. It may be [Busy].
	Refusal Answer
}

// Statement is a [SetHandler] that makes exactly one query. That query must call idempotency.claim_all with claims,
// and make the effects of only the items whose keys it has won. The transaction commits unless the query fails,
// whatever the function returns. No planner settings are sent for it, so its functions should have their own.
type Statement[T any] func(ctx context.Context, tx *Tx, claims Claims, items []T) ([]Claimed, error)

// StatementGroup is a [Group] whose claims, effects and commit all go in one round trip. It is for an endpoint whose
// answer is known beforehand, and which seldom refuses, since a refusal takes a second transaction.
type StatementGroup[T any] struct {
	Grouping[T]
	effects  *groups[T, Result]
	refusals *Group[Answer]
}

// NewStatementGroup returns a group that runs statement on engine.
func NewStatementGroup[T any](engine *Engine, statement Statement[T]) *StatementGroup[T] {
	g := &StatementGroup[T]{}
	g.effects = newGroups(engine.withPlanForLookups(false), engine.requests, &g.Grouping, func(ctx context.Context, tx *transaction, members []*member[T, Result]) (bool, error) {
		claimed, err := commitStatement(ctx, tx, members, statement)
		for i := 0; i < len(claimed) && err == nil; i++ {
			key := newClaim(members[i].Request, enginedb.ClaimRow(claimed[i].Verdict))
			if refusal := claimed[i].Refusal; refusal.busyRow != "" {
				key.err = busyError{refusal.busyRow}
			} else if refusal.Status != 0 {
				key.Result, key.err = Result{Answer: refusal}, refusal.validate()
			}
			members[i].result, members[i].err = &key.Result, key.err
		}
		return false, err
	})
	g.refusals = NewGroup(engine, func(_ context.Context, _ *Tx, _ string, refusals []Answer) ([]Answer, error) { return refusals, nil })
	g.refusals.groups.observeSize = nil // its requests have been counted once
	return g
}

// Do is [Group.Do]. expected is the answer unless the statement refuses the item.
func (g *StatementGroup[T]) Do(ctx context.Context, req Request, item T, expected Answer) (Result, error) {
	if g.ReadAhead != nil {
		return Result{}, errors.New("idempotency: a StatementGroup makes only one query, so it cannot have a ReadAhead")
	}
	req.Expected, req.Invalid = expected, cmp.Or(req.Invalid, expected.validate())
	e, m := g.refusals.groups.engine, &member[T, Result]{Request: &req, item: item}
	return e.serve(ctx, &req, e.replay, func(waitsLong bool) (result Result, err error) {
		if req.Invalid == nil {
			if result, err = g.effects.try(ctx, m, waitsLong); err != nil || result.Stored() {
				return result, err
			}
		}
		// If a duplicate has won the key since it was freed, this request gets that one's answer.
		refused := req
		refused.Expected = result.Answer
		return g.refusals.groups.try(context.WithoutCancel(ctx), &member[Answer, Result]{Request: &refused, item: result.Answer}, waitsLong)
	})
}

// commitStatement sends the statement's query together with COMMIT.
func commitStatement[T any](ctx context.Context, tx *transaction, members []*member[T, Result], statement Statement[T]) (claimed []Claimed, err error) {
	err = tx.commitWith(ctx, func(ctx context.Context) error {
		return tx.Lend(ctx, func(ctx context.Context, lent *Tx) (err error) {
			claimed, err = statement(ctx, lent, tx.engine.claimsOf(requestsOf(members)), itemsOf(members))
			return err
		})
	})
	if unsent, ok := errors.AsType[pgx.ErrPreprocessingBatch](err); ok { // the connection failed before the claim, so the items can run again
		return nil, unsent
	} else if pgErr, ok := errors.AsType[*pgconn.PgError](err); ok && strings.Contains(pgErr.Where, "claim_all(") {
		return nil, explainClaim(err)
	} else if err == nil && len(claimed) != len(members) {
		return nil, fmt.Errorf("idempotency: got %d results for %d items", len(claimed), len(members))
	}
	return claimed, err
}
