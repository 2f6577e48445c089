package api

import (
	"context"

	"github.com/labstack/echo/v4"

	"github.com/sekali/sekali/db/paydb"
	"github.com/sekali/sekali/internal/id"
	"github.com/sekali/sekali/internal/payment"
	"github.com/sekali/sekali/internal/provider"
	"github.com/sekali/sekali/internal/wire"
)

func (s *server) createPayout(c echo.Context) error {
	r, err := s.read(c)
	if err != nil {
		return err
	}
	account, currency := id.Account.Parse(r.text("account_id", maxText)), r.currency()
	params := payment.PayoutParams{
		AccountID: account, Amount: r.amount(currency), Currency: currency,
		Destination: r.destination(), Reference: r.reference(), Metadata: r.metadata(),
	}
	result, err := s.Payments.PayOut(c.Request().Context(), r.checked(), params)
	return s.respond(c, result, err)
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
	found, err := s.queries(c).GetPayout(c.Request().Context(), paydb.GetPayoutParams{TenantID: tenantOf(c), ID: payoutID})
	return show(s, c, wire.ShowPayout(found), wire.IfMissing(err, "id", id.Payout, payoutID))
}

func (s *server) listPayouts(c echo.Context) error {
	return listResources(s, c, id.Payout, func(ctx context.Context, q *paydb.Queries, p *page) ([]wire.Payout, error) {
		if p.succeeded.given {
			rows, err := payoutsBySuccess(ctx, q, p)
			return wire.ShowAll(rows, wire.ShowPayout), err
		}
		rows, err := findRows(ctx, q, p, findPayouts)
		return wire.ShowAll(rows, wire.ShowPayout), err
	}, byAccount, byOutcome, bySucceededFrom, bySucceededBefore)
}
