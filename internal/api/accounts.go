package api

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/sekali/sekali/db/idempotency"
	"github.com/sekali/sekali/db/ledger"
	"github.com/sekali/sekali/db/paydb"
	"github.com/sekali/sekali/internal/id"
	"github.com/sekali/sekali/internal/wire"
)

func (s *server) createAccount(c echo.Context) error {
	r, err := s.read(c)
	if err != nil {
		return err
	}
	params := paydb.CreateAccountParams{
		Name: r.text("name", maxText), Currency: string(r.currency()),
		AllowNegative: r.flag("allow_negative"), Reference: r.reference(), Metadata: r.metadata(), KeyHash: id.HashKey(r.request.Key),
	}
	result, err := s.Engine.Do(c.Request().Context(), r.checked(), func(ctx context.Context, tx *idempotency.Tx) (idempotency.Answer, error) {
		account, err := ledger.New(tx, r.tenant).CreateAccount(ctx, params)
		if err != nil {
			return refuse(err)
		}
		body := wire.ShowAccount(account)
		return created("/v1/accounts/"+body.ID, body)
	})
	return s.respond(c, result, err)
}

func (s *server) updateAccount(c echo.Context) error {
	r, err := s.read(c)
	if err != nil {
		return err
	}
	params := paydb.UpdateAccountParams{ID: id.Account.Parse(c.Param("id"))}
	if r.has("name") {
		params.Name = new(r.text("name", maxText))
	}
	if r.has("metadata") {
		params.Metadata = r.metadata()
	}
	if r.has("allow_negative") {
		params.AllowNegative = new(r.flag("allow_negative"))
	}
	if r.has("frozen") {
		params.Frozen = new(r.flag("frozen"))
	}
	result, err := s.Engine.Do(c.Request().Context(), r.checked(), func(ctx context.Context, tx *idempotency.Tx) (idempotency.Answer, error) {
		account, err := ledger.New(tx, r.tenant).UpdateAccount(ctx, params)
		if overdrawn, ok := errors.AsType[*ledger.Refusal](err); ok && overdrawn.Code == ledger.ErrInsufficientFunds {
			return refuse(&wire.Refusal{Code: overdrawn.Code, Detail: fmt.Sprintf(
				"allow_negative: it cannot be turned off while the account has %s %s available.", overdrawn.Currency.Format(overdrawn.Amount), overdrawn.Currency)})
		} else if err != nil {
			return refuse(err, wire.Field{Name: "id", ID: params.ID})
		}
		return render(http.StatusOK, wire.ShowAccount(account))
	})
	return s.respond(c, result, err)
}

func accountOf(ctx context.Context, c echo.Context, q *paydb.Queries) (paydb.Account, error) {
	accountID := id.Account.Parse(c.Param("id"))
	account, err := q.GetAccount(ctx, paydb.GetAccountParams{TenantID: tenantOf(c), ID: accountID})
	return account, wire.IfMissing(err, "id", id.Account, accountID)
}

func (s *server) getAccount(c echo.Context) error {
	account, err := accountOf(c.Request().Context(), c, s.queries(c))
	return show(s, c, wire.ShowAccount(account), err)
}

func (s *server) listAccounts(c echo.Context) error {
	return listResources(s, c, id.Account, func(ctx context.Context, q *paydb.Queries, p *page) ([]wire.Account, error) {
		if p.query.Get("kind") == wire.KindSystem {
			rows, err := findSystemAccounts(ctx, q, p)
			return wire.ShowAll(rows, wire.ShowAccount), err
		}
		rows, err := findRows(ctx, q, p, findAccounts)
		return wire.ShowAll(rows, wire.ShowAccount), err
	}, oneOf("kind", wire.KindStandard, wire.KindSystem))
}
