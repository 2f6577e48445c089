package api

import (
	"context"
	"math"
	"strconv"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/sekali/sekali/db/idempotency"
	"github.com/sekali/sekali/db/money"
	"github.com/sekali/sekali/db/paydb"
	"github.com/sekali/sekali/internal/id"
)

type entryBody struct {
	ID         string       `json:"id"`
	AccountID  string       `json:"account_id"`
	Amount     string       `json:"amount"`
	Balance    string       `json:"balance"`
	Currency   string       `json:"currency"`
	SourceType paydb.Source `json:"source_type"`
	SourceID   string       `json:"source_id"`
	CreatedAt  timestamp    `json:"created_at"`
}

func (e entryBody) cursor() string { return e.ID }

func (s *server) listEntries(c echo.Context) error {
	p, err := readPage(c)
	if err != nil {
		return err
	}
	// An entry's id is its account's, followed by its number.
	prefix, before := id.Entry.Format(id.Account.Parse(c.Param("id"))), int64(math.MaxInt64)
	if cursor := p.query.Get("cursor"); cursor != "" {
		number, ours := strings.CutPrefix(cursor, prefix)
		if before, err = strconv.ParseInt(number, 10, 64); err != nil || !ours {
			return errBadCursor
		}
	}
	return s.transact(c, func(ctx context.Context, tx *idempotency.Tx) (idempotency.Answer, error) {
		q := paydb.New(tx)
		account, err := accountOf(ctx, c, q)
		if err != nil {
			return idempotency.Answer{}, err
		}
		rows, err := q.ListEntries(ctx, paydb.ListEntriesParams{TenantID: p.tenant, AccountID: account.ID, Before: before, MaxRows: p.rows()})
		if err != nil {
			return idempotency.Answer{}, err
		}
		currency := money.Currency(account.Currency)
		return renderPage(showAll(rows, func(e paydb.Entry) entryBody {
			return entryBody{
				ID: prefix + strconv.FormatInt(e.Number, 10), AccountID: id.Account.Format(e.AccountID),
				Amount: currency.Format(e.Amount), Balance: currency.Format(e.Balance), Currency: account.Currency,
				SourceType: e.Source, SourceID: id.KindOf(e.Source).Format(e.SourceID), CreatedAt: timestamp(e.CreatedAt),
			}
		}), p.limit)
	})
}
