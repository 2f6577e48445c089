package api

import (
	"context"
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/sekali/sekali/db/idempotency"
	"github.com/sekali/sekali/db/paydb"
	"github.com/sekali/sekali/internal/id"
	"github.com/sekali/sekali/internal/payment"
	"github.com/sekali/sekali/internal/provider"
	"github.com/sekali/sekali/internal/refusal"
	"github.com/sekali/sekali/internal/wire"
)

type payoutBody wire.Payout

func (p payoutBody) cursor() string { return p.ID }

func showPayout(p paydb.Payout) payoutBody { return payoutBody(wire.ShowPayout(p)) }

func (s *server) createPayout(_ echo.Context, _ idempotency.Request, f fields) (operation, error) {
	account, currency := id.Account.Parse(f.text("account_id", maxText)), f.currency()
	params := payment.PayoutParams{
		AccountID: account, Amount: f.amount(currency), Currency: currency,
		Destination: f.destination(), Reference: f.reference(), Metadata: f.metadata(),
	}
	return func(ctx context.Context, req idempotency.Request) (idempotency.Result, error) {
		return s.Payments.PayOut(ctx, req, params)
	}, nil
}

// destination takes the account's number only as a string, since a JSON number would lose its leading zeros.
func (f fields) destination() (to provider.Destination) {
	value := f.take("destination", "{", "an object")
	if value == nil {
		return to
	}
	if inner, ok := f.object("destination", value); ok {
		to.Channel, to.AccountNumber, to.HolderName = inner.text("channel", maxText), inner.text("account_number", maxText), inner.text("holder_name", maxText)
		_ = inner.close() // f's own close returns them
	}
	return to
}

func (s *server) getPayout(c echo.Context) error {
	payoutID := id.Payout.Parse(c.Param("id"))
	return s.transact(c, func(ctx context.Context, tx *idempotency.Tx) (idempotency.Answer, error) {
		found, err := paydb.New(tx).GetPayout(ctx, paydb.GetPayoutParams{TenantID: tenantOf(c), ID: payoutID})
		if err != nil {
			return idempotency.Answer{}, refusal.IfMissing(err, "id", id.Payout, payoutID)
		}
		return render(http.StatusOK, showPayout(found))
	})
}

func (s *server) listPayouts(c echo.Context) error {
	return listResources(s, c, id.Payout, func(ctx context.Context, q *paydb.Queries, p *page) ([]payoutBody, error) {
		if p.succeeded.given {
			rows, err := payoutsBySuccess(ctx, q, p)
			return showAll(rows, showPayout), err
		}
		rows, err := q.ListPayouts(ctx, paydb.ListPayoutsParams{
			TenantID: p.tenant, Index: p.index, Before: p.before, MaxRows: p.rows(),
			HasTimes: p.hasTimes, CreatedFrom: p.createdFrom, CreatedBefore: p.createdBefore, FirstID: p.firstID, LastID: p.lastID,
			Reference: p.text("reference"), AccountID: p.id("account_id"), Status: (*paydb.Status)(p.text("status")),
		})
		return showAll(rows, showPayout), err
	}, byAccount, byOutcome, bySucceededFrom, bySucceededBefore)
}
