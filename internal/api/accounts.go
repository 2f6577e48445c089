package api

import (
	"context"
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/sekali/sekali/db/idempotency"
	"github.com/sekali/sekali/db/ledger"
	"github.com/sekali/sekali/db/money"
	"github.com/sekali/sekali/db/paydb"
	"github.com/sekali/sekali/internal/id"
	"github.com/sekali/sekali/internal/payment"
	"github.com/sekali/sekali/internal/refusal"
)

// The kinds of account. A tenant makes the standard ones, and Sekali its own.
const (
	kindStandard = "standard"
	kindSystem   = "system"
)

type accountBody struct {
	ID            string `json:"id"`
	Kind          string `json:"kind"`
	Name          string `json:"name"`
	Currency      string `json:"currency"`
	Balance       string `json:"balance"`
	Available     string `json:"available"`
	AllowNegative bool   `json:"allow_negative"`
	labels
	Owed string `json:"owed"`
}

func (a accountBody) cursor() string { return a.ID }

func showAccount(a paydb.Account) accountBody {
	currency, kind := money.Currency(a.Currency), kindStandard
	if a.Clearing {
		kind = kindSystem
	}
	return accountBody{
		ID: id.Account.Format(a.ID), Kind: kind, Name: a.Name, Currency: a.Currency, AllowNegative: a.AllowNegative,
		Balance: currency.Format(a.Balance), Available: currency.Format(a.Balance - a.Reserved), Owed: currency.Format(a.Owed),
		labels: labels{a.Reference, a.Metadata, timestamp(a.CreatedAt)},
	}
}

func (s *server) createAccount(_ echo.Context, req idempotency.Request, f fields) (operation, error) {
	params := paydb.CreateAccountParams{
		Name: f.text("name", maxText), Currency: string(f.currency()),
		AllowNegative: f.flag("allow_negative"), Reference: f.reference(), Metadata: f.metadata(), KeyHash: payment.HashKey(req.Key),
	}
	return once(s.Engine, "", func(ctx context.Context, tx *idempotency.Tx) (idempotency.Answer, error) {
		account, err := ledger.New(tx, req.Scope).CreateAccount(ctx, params)
		if err != nil {
			return idempotency.Answer{}, refusal.Explain(err)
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
	return listResources(s, c, id.Account, func(ctx context.Context, q *paydb.Queries, p *page) ([]accountBody, error) {
		rows, err := q.ListAccounts(ctx, paydb.ListAccountsParams{
			TenantID: p.tenant, Index: p.index, Before: p.before, MaxRows: p.rows(),
			HasTimes: p.hasTimes, CreatedFrom: p.createdFrom, CreatedBefore: p.createdBefore, FirstID: p.firstID, LastID: p.lastID,
			Reference: p.text("reference"), System: p.query.Get("kind") == kindSystem,
		})
		return showAll(rows, showAccount), err
	}, oneOf("kind", kindStandard, kindSystem))
}
