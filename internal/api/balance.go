package api

import (
	"context"
	"net/http"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/sekali/sekali/db/idempotency"
	"github.com/sekali/sekali/db/money"
	"github.com/sekali/sekali/db/paydb"
	"github.com/sekali/sekali/internal/id"
	"github.com/sekali/sekali/internal/wire"
)

func (s *server) getBalance(c echo.Context) error {
	f := newFields()
	asOf := queryTime(f, "as_of", c.QueryParam("as_of")).Truncate(time.Microsecond)
	if err := f.close(); err != nil {
		return err
	}
	result, err := s.transact(c, func(ctx context.Context, tx *idempotency.Tx) (idempotency.Answer, error) {
		q := paydb.New(tx)
		account, err := accountOf(ctx, c, q)
		if err != nil {
			return idempotency.Answer{}, err
		}
		// A transaction that is still open may have dated its entries before asOf, unless a later one has committed.
		if account.LastEntryAt == nil || !account.LastEntryAt.After(asOf) {
			// A queued statement reports its error later.
			_ = paydb.New(tx.Pipeline()).WaitForPosting(ctx, paydb.WaitForPostingParams{TenantID: account.TenantID, ID: account.ID})
		}
		last, err := q.FindLastEntryBefore(ctx, paydb.FindLastEntryBeforeParams{TenantID: account.TenantID, AccountID: account.ID, Before: asOf.Add(time.Microsecond)})
		if err != nil {
			return idempotency.Answer{}, err
		}
		return render(http.StatusOK, wire.Balance{
			AccountID: id.Account.Format(account.ID), Balance: money.Currency(account.Currency).Format(last.Balance),
			Currency: account.Currency, AsOf: wire.Time(asOf),
		})
	})
	return s.respond(c, result, err)
}
