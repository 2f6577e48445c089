package api

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"

	"github.com/google/uuid"
	"github.com/labstack/echo/v4"

	"github.com/sekali/sekali/db/idempotency"
	"github.com/sekali/sekali/db/ledger"
	"github.com/sekali/sekali/db/money"
	"github.com/sekali/sekali/db/paydb"
	"github.com/sekali/sekali/internal/grouping"
	"github.com/sekali/sekali/internal/id"
	"github.com/sekali/sekali/internal/refusal"
)

type holdBody struct {
	ID             string           `json:"id"`
	Status         paydb.HoldStatus `json:"status"`
	FromAccountID  string           `json:"from_account_id"`
	ToAccountID    string           `json:"to_account_id"`
	Amount         string           `json:"amount"`
	AmountCaptured string           `json:"amount_captured"`
	Currency       string           `json:"currency"`
	TransactionID  *string          `json:"transaction_id"`
	ExpiresAt      *timestamp       `json:"expires_at"`
	labels
}

func (h holdBody) cursor() string { return h.ID }

func showHold(h paydb.Hold) holdBody {
	currency := money.Currency(h.Currency)
	return holdBody{
		ID: id.Hold.Format(h.ID), Status: h.Status, FromAccountID: id.Account.Format(h.FromAccountID), ToAccountID: id.Account.Format(h.ToAccountID),
		Amount: currency.Format(h.Amount), AmountCaptured: currency.Format(h.AmountCaptured), Currency: h.Currency,
		TransactionID: id.Transaction.FormatOrNil(h.TransactionID), ExpiresAt: (*timestamp)(h.ExpiresAt),
		labels: labels{h.Reference, h.Metadata, timestamp(h.CreatedAt)},
	}
}

// placement is a hold to be placed, with its answer if it is not refused.
type placement struct {
	hold    *paydb.Hold
	success idempotency.Answer
}

// groupPlacements returns the group that commits concurrent holds together.
func groupPlacements(engine *idempotency.Engine, acrossTenants bool) *idempotency.Group[placement] {
	group := idempotency.NewGroup(engine, func(ctx context.Context, tx *idempotency.Tx, tenant string, items []placement) ([]idempotency.Answer, error) {
		refusals, err := ledger.New(tx, tenant).PlaceHolds(ctx, showAll(items, func(p placement) *paydb.Hold { return p.hold }))
		return answerEach(refusals, err, func(i int, refused error) (idempotency.Answer, error) {
			return items[i].success, refusal.Explain(refused, accountFields(items[i].hold.FromAccountID, items[i].hold.ToAccountID)...)
		})
	})
	group.Grouping = grouping.ByAccounts(acrossTenants, func(p placement) uuid.UUIDs { return uuid.UUIDs{p.hold.FromAccountID, p.hold.ToAccountID} })
	group.Exclusive = func(p placement) []string {
		if p.hold.Reference == nil {
			return nil
		}
		return []string{*p.hold.Reference}
	}
	return group
}

// groupEndings returns the group that commits concurrent captures, or voids, together.
func groupEndings(engine *idempotency.Engine, acrossTenants bool) *idempotency.Group[ledger.Ending] {
	group := idempotency.NewGroup(engine, func(ctx context.Context, tx *idempotency.Tx, tenant string, endings []ledger.Ending) ([]idempotency.Answer, error) {
		holds, refusals, err := ledger.New(tx, tenant).EndHolds(ctx, endings)
		return answerEach(refusals, err, func(i int, refused error) (idempotency.Answer, error) {
			if refused != nil {
				return idempotency.Answer{}, refusal.Explain(refused, append([]refusal.Field{{Name: "id", ID: endings[i].ID}}, refusal.SplitFields(endings[i].Splits)...)...)
			}
			return render(http.StatusOK, showHold(holds[i]))
		})
	})
	group.AcrossScopes = acrossTenants
	group.Exclusive = func(e ledger.Ending) []string { return []string{e.ID.String()} }
	group.Lock = grouping.LockAccount
	group.Held = func(ctx context.Context, tx *idempotency.Tx, tenant string, endings []ledger.Ending) ([]string, error) {
		holds, err := paydb.New(tx).ListHoldsByID(ctx, paydb.ListHoldsByIDParams{TenantID: tenant, Ids: showAll(endings, func(e ledger.Ending) uuid.UUID { return e.ID })})
		if err != nil {
			return nil, err
		}
		return ledger.New(tx, tenant).Locked(ctx, showAll(endings, func(e ledger.Ending) []uuid.UUID {
			accounts, _ := ledger.Columns(e.Splits)
			if i := slices.IndexFunc(holds, func(h paydb.Hold) bool { return h.ID == e.ID }); i >= 0 {
				accounts = append(accounts, holds[i].FromAccountID, holds[i].ToAccountID)
			}
			return accounts
		}))
	}
	return group
}

func (s *server) createHold(_ echo.Context, req idempotency.Request, f fields) (operation, error) {
	t := readTransfer(f)
	hold := paydb.Hold{
		TenantID: req.Scope, ID: t.ID, FromAccountID: t.FromAccountID, ToAccountID: t.ToAccountID, Amount: t.Amount, Currency: t.Currency,
		Status: paydb.HoldHeld, Reference: t.Reference, Metadata: t.Metadata, CreatedAt: t.CreatedAt,
	}
	hold.ExpiresAt = f.expiresAt(hold.CreatedAt)
	body := showHold(hold)
	success, err := created("/v1/holds/"+body.ID, body)
	return func(ctx context.Context, req idempotency.Request) (idempotency.Result, error) {
		req.Row = body.FromAccountID
		return s.placements.Do(ctx, req, placement{&hold, success}, success)
	}, err
}

func (s *server) captureHold(c echo.Context, req idempotency.Request, f fields) (operation, error) {
	holdID := id.Hold.Parse(c.Param("id"))
	if len(f.members) == 0 { // it has no amount to read, so the hold's currency is not needed
		return s.endHold(ledger.Ending{ID: holdID, Capture: true}), nil
	}
	var hold paydb.Hold
	currency, err := s.currencyOf(c, func(ctx context.Context, q *paydb.Queries) (_ string, err error) {
		hold, err = q.GetHold(ctx, paydb.GetHoldParams{TenantID: req.Scope, ID: holdID})
		return hold.Currency, err
	})
	amount := f.amountOrAll(currency, "capture all of the hold")
	splits := f.splits(currency, *cmp.Or(amount, &hold.Amount))
	for i, split := range splits {
		if currency != "" && split.AccountID == hold.FromAccountID {
			f.reject(fmt.Sprintf("splits[%d].account_id", i), "must differ from the hold's from_account_id; to leave money there, capture less")
		}
	}
	return s.endHold(ledger.Ending{ID: holdID, Capture: true, Amount: amount, Splits: splits}), err
}

func (s *server) voidHold(c echo.Context, _ idempotency.Request, _ fields) (operation, error) {
	return s.endHold(ledger.Ending{ID: id.Hold.Parse(c.Param("id"))}), nil
}

func (s *server) endHold(ending ledger.Ending) operation {
	return func(ctx context.Context, req idempotency.Request) (idempotency.Result, error) {
		ending.TenantID, req.Row = req.Scope, id.Hold.Format(ending.ID)
		return s.endings.Do(ctx, req, ending, idempotency.Answer{})
	}
}

func (s *server) getHold(c echo.Context) error {
	holdID := id.Hold.Parse(c.Param("id"))
	return s.transact(c, func(ctx context.Context, tx *idempotency.Tx) (idempotency.Answer, error) {
		hold, err := paydb.New(tx).GetHold(ctx, paydb.GetHoldParams{TenantID: tenantOf(c), ID: holdID})
		if err != nil {
			return idempotency.Answer{}, refusal.IfMissing(err, "id", id.Hold, holdID)
		}
		return render(http.StatusOK, showHold(hold))
	})
}

func (s *server) listHolds(c echo.Context) error {
	return listResources(s, c, id.Hold, func(ctx context.Context, q *paydb.Queries, p *page) ([]holdBody, error) {
		rows, err := q.ListHolds(ctx, paydb.ListHoldsParams{
			TenantID: p.tenant, Index: p.index, Before: p.before, MaxRows: p.rows(),
			HasTimes: p.hasTimes, CreatedFrom: p.createdFrom, CreatedBefore: p.createdBefore, FirstID: p.firstID, LastID: p.lastID,
			Reference: p.text("reference"), TransactionID: p.id("transaction_id"), AccountID: p.id("account_id"), Status: (*paydb.HoldStatus)(p.text("status")),
		})
		return showAll(rows, showHold), err
	}, byTransaction, byAccount, oneOf("status", paydb.HoldHeld, paydb.HoldCaptured, paydb.HoldVoided, paydb.HoldExpired))
}
