package api

import (
	"cmp"
	"context"
	"fmt"
	"net/http"

	"github.com/google/uuid"
	"github.com/labstack/echo/v4"

	"github.com/sekali/sekali/db/idempotency"
	"github.com/sekali/sekali/db/ledger"
	"github.com/sekali/sekali/db/money"
	"github.com/sekali/sekali/db/paydb"
	"github.com/sekali/sekali/internal/database"
	"github.com/sekali/sekali/internal/id"
	"github.com/sekali/sekali/internal/wire"
)

func (s *server) createHold(c echo.Context) error {
	r, err := s.read(c)
	if err != nil {
		return err
	}
	t := readTransfer(r.fields)
	hold := paydb.Hold{
		TenantID: r.tenant, ID: t.ID, FromAccountID: t.FromAccountID, ToAccountID: t.ToAccountID, Amount: t.Amount, Currency: t.Currency,
		Status: paydb.HoldHeld, Reference: t.Reference, Metadata: t.Metadata, CreatedAt: t.CreatedAt, ExpiresAt: r.expiresAt(t.CreatedAt),
	}
	body := wire.ShowHold(hold)
	success, err := created("/v1/holds/"+body.ID, body)
	if err != nil {
		return err
	}
	result, err := s.placements.Do(c.Request().Context(), r.checkedFor(body.FromAccountID), placement{&hold, success}, success)
	return s.respond(c, result, err)
}

// placement is a hold to be placed, with its answer if it is not refused.
type placement struct {
	hold    *paydb.Hold
	success idempotency.Answer
}

// groupPlacements returns the group that commits concurrent holds together.
func (s *server) groupPlacements() *idempotency.Group[placement] {
	group := idempotency.NewGroup(s.LedgerEngine, func(ctx context.Context, tx *idempotency.Tx, tenant string, items []placement) ([]idempotency.Answer, error) {
		refusals, err := database.JoinLane(ctx, tx, tenant).PlaceHolds(ctx, wire.ShowAll(items, func(p placement) *paydb.Hold { return p.hold }))
		return answerEach(refusals, err, func(i int, refused error) (idempotency.Answer, error) {
			if refused != nil {
				return refuse(refused, accountFields(items[i].hold.FromAccountID, items[i].hold.ToAccountID)...)
			}
			return items[i].success, nil
		})
	})
	group.AcrossScopes = s.AcrossTenants
	group.Rows = func(p placement) []string { return uuid.UUIDs{p.hold.FromAccountID, p.hold.ToAccountID}.Strings() }
	group.Exclusive = func(p placement) []string { return nameOf(p.hold.Reference) }
	return group
}

// nameOf keeps two requests that have one reference out of each other's group.
func nameOf(reference *string) []string {
	if reference == nil {
		return nil
	}
	return []string{*reference}
}

func (s *server) captureHold(c echo.Context) error {
	r, err := s.read(c)
	if err != nil {
		return err
	}
	ending := ledger.Ending{TenantID: r.tenant, ID: id.Hold.Parse(c.Param("id")), Capture: true}
	if len(r.members) > 0 { // otherwise it has no amount to read, so the hold's currency is not needed
		hold, err := orZero(s.queries(c).GetHold(c.Request().Context(), paydb.GetHoldParams{TenantID: r.tenant, ID: ending.ID}))
		if err != nil {
			return s.respond(c, idempotency.Result{}, err)
		}
		ending.Amount, ending.Splits = readCapture(r.fields, hold)
	}
	result, err := s.endings.Do(c.Request().Context(), r.checkedFor(id.Hold.Format(ending.ID)), ending, idempotency.Answer{})
	return s.respond(c, result, err)
}

func readCapture(f fields, hold paydb.Hold) (amount *int64, splits []ledger.Split) {
	currency := money.Currency(hold.Currency)
	amount = f.amountOrAll(currency, "capture all of the hold")
	splits = f.splits(currency, *cmp.Or(amount, &hold.Amount))
	for i, split := range splits {
		if currency != "" && split.AccountID == hold.FromAccountID {
			f.reject(fmt.Sprintf("splits[%d].account_id", i), "must differ from the hold's from_account_id; to leave money there, capture less")
		}
	}
	return amount, splits
}

func (s *server) voidHold(c echo.Context) error {
	r, err := s.read(c)
	if err != nil {
		return err
	}
	ending := ledger.Ending{TenantID: r.tenant, ID: id.Hold.Parse(c.Param("id"))}
	result, err := s.endings.Do(c.Request().Context(), r.checkedFor(id.Hold.Format(ending.ID)), ending, idempotency.Answer{})
	return s.respond(c, result, err)
}

// groupEndings returns the group that commits concurrent captures, or voids, together.
func (s *server) groupEndings() *idempotency.Group[ledger.Ending] {
	group := idempotency.NewGroup(s.LedgerEngine, func(ctx context.Context, tx *idempotency.Tx, tenant string, endings []ledger.Ending) ([]idempotency.Answer, error) {
		holds, refusals, err := database.JoinLane(ctx, tx, tenant).EndHolds(ctx, endings)
		return answerEach(refusals, err, func(i int, refused error) (idempotency.Answer, error) {
			if refused != nil {
				return refuse(refused, append([]wire.Field{{Name: "id", ID: endings[i].ID}}, wire.SplitFields(endings[i].Splits)...)...)
			}
			return render(http.StatusOK, wire.ShowHold(holds[i]))
		})
	})
	group.AcrossScopes = s.AcrossTenants
	group.Exclusive = func(e ledger.Ending) []string { return []string{e.ID.String()} }
	return group
}

func (s *server) getHold(c echo.Context) error {
	holdID := id.Hold.Parse(c.Param("id"))
	hold, err := s.queries(c).GetHold(c.Request().Context(), paydb.GetHoldParams{TenantID: tenantOf(c), ID: holdID})
	return show(s, c, wire.ShowHold(hold), wire.IfMissing(err, "id", id.Hold, holdID))
}

func (s *server) listHolds(c echo.Context) error {
	return listResources(s, c, id.Hold, func(ctx context.Context, q *paydb.Queries, p *page) ([]wire.Hold, error) {
		rows, err := findRows(ctx, q, p, findHolds)
		return wire.ShowAll(rows, wire.ShowHold), err
	}, byTransaction, byAccount, oneOf("status", paydb.HoldHeld, paydb.HoldCaptured, paydb.HoldVoided, paydb.HoldExpired))
}
