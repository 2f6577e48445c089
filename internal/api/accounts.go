package api

import (
	"context"
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/sekali/sekali/db/idempotency"
	"github.com/sekali/sekali/db/paydb"
	"github.com/sekali/sekali/internal/id"
	"github.com/sekali/sekali/internal/ledger"
	"github.com/sekali/sekali/internal/money"
	"github.com/sekali/sekali/internal/payment"
	"github.com/sekali/sekali/internal/refusal"
)

type accountBody struct {
	ID            string `json:"id"`
	Name          string `json:"name"`
	Currency      string `json:"currency"`
	Balance       string `json:"balance"`
	Available     string `json:"available"`
	AllowNegative bool   `json:"allow_negative"`
	labels
}

func (a accountBody) cursor() string { return a.ID }

func showAccount(a paydb.Account) accountBody {
	currency := money.Currency(a.Currency)
	return accountBody{
		ID: id.Account.Format(a.ID), Name: a.Name, Currency: a.Currency, AllowNegative: a.AllowNegative,
		Balance: currency.Format(a.Balance), Available: currency.Format(a.Balance - a.Reserved),
		labels: labels{a.Reference, a.Metadata, timestamp(a.CreatedAt)},
	}
}

func (s *server) createAccount(_ echo.Context, req idempotency.Request, f fields) (operation, error) {
	params := paydb.CreateAccountParams{
		TenantID: req.Scope, ID: id.New(), Name: f.text("name", maxText), Currency: string(f.currency()),
		AllowNegative: f.flag("allow_negative"), Reference: f.reference(), Metadata: f.metadata(), KeyHash: payment.HashKey(req.Key),
	}
	return s.once(func(ctx context.Context, tx *idempotency.Tx) (idempotency.Answer, error) {
		account, err := ledger.CreateAccount(ctx, paydb.New(tx), params)
		if err != nil {
			return idempotency.Answer{}, err
		}
		body := showAccount(account)
		return created("/v1/accounts/"+body.ID, body)
	}), nil
}

func accountOf(ctx context.Context, c echo.Context, q *paydb.Queries) (paydb.Account, error) {
	accountID := id.Account.Parse(c.Param("id"))
	account, err := q.GetAccount(ctx, paydb.GetAccountParams{TenantID: tenantOf(c), ID: accountID})
	return account, refusal.IfMissing(err, "id", id.Account, accountID)
}

func (s *server) getAccount(c echo.Context) error {
	return s.transact(c, func(ctx context.Context, tx *idempotency.Tx) (idempotency.Answer, error) {
		account, err := accountOf(ctx, c, paydb.New(tx))
		if err != nil {
			return idempotency.Answer{}, err
		}
		return render(http.StatusOK, showAccount(account))
	})
}

func (s *server) listAccounts(c echo.Context) error {
	return listResources(s, c, id.Account, func(ctx context.Context, q *paydb.Queries, p *page) (_ []accountBody, err error) {
		var rows []paydb.Account
		if reference, ok := p.reference(); ok {
			rows, err = noneOrOne(q.FindAccountByReference(ctx, paydb.FindAccountByReferenceParams{TenantID: p.tenant, Reference: reference}))
		} else {
			rows, err = q.ListAccounts(ctx, paydb.ListAccountsParams{TenantID: p.tenant, Before: p.before, MaxRows: p.rows()})
		}
		return showAll(rows, showAccount), err
	})
}
