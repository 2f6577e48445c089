package admin

import (
	"context"
	"strconv"
	"strings"

	"github.com/google/uuid"

	"github.com/sekali/sekali/db/paydb"
	"github.com/sekali/sekali/internal/id"
)

const errBadCursor inputError = "The link to this page is damaged. Search again."

// statement is a page of an account's entries, newest first.
type statement struct {
	Account string
	Count   int64
	Lines   []statementLine
	// Reserved is the part of the balance that is not available, if there is any. Reservations says what it is for,
	// and Unlisted is what they leave of it, if anything.
	Reserved, Unlisted string
	Reservations       []match
	// Newer and Older are the addresses of the pages on either side, if there are any.
	Newer, Older string
}

type statementLine struct {
	Number                  int64
	At                      displayTime
	Source, Amount, Balance string
}

// addStatement adds the page that starts at the entry whose number is the cursor, or at the newest.
func (t *timeline) addStatement(ctx context.Context, a paydb.Account) (err error) {
	first := a.EntryCount
	if t.Cursor != "" {
		if first, err = strconv.ParseInt(t.Cursor, 10, 64); err != nil || first < 1 {
			return errBadCursor
		}
		first = min(first, a.EntryCount)
	}
	pageFrom := func(number int64) string {
		return form{Tenant: t.Tenant, Query: id.Account.Format(a.ID), Cursor: strconv.FormatInt(number, 10)}.url()
	}
	page := statement{Account: a.Name, Count: a.EntryCount}
	if a.Reserved > 0 {
		if err := t.explainReserved(ctx, a, &page); err != nil {
			return err
		}
	}
	if first < a.EntryCount {
		page.Newer = pageFrom(first + maxRows)
	}
	if first > maxRows { // entries are numbered from 1, with no gap
		page.Older = pageFrom(first - maxRows)
	}
	entries, err := t.pay.ListEntries(ctx, paydb.ListEntriesParams{TenantID: t.Tenant, AccountID: a.ID, Before: first + 1, MaxRows: maxRows})
	for _, e := range entries {
		page.Lines = append(page.Lines, statementLine{
			e.Number, displayTime(e.CreatedAt), id.KindOf(e.Source).Format(e.SourceID), amount(e.Amount, a.Currency), amount(e.Balance, a.Currency),
		})
	}
	t.Statements = append(t.Statements, page)
	return err
}

// explainReserved lists the open holds, refunds and payouts that keep an account's money from being available.
func (t *timeline) explainReserved(ctx context.Context, a paydb.Account, page *statement) error {
	rows, err := t.pay.ListReservations(ctx, paydb.ListReservationsParams{TenantID: t.Tenant, AccountID: a.ID, MaxRows: maxRows})
	unlisted := a.Reserved
	for _, r := range rows {
		unlisted -= r.Amount
		page.Reservations = append(page.Reservations, match{
			Tenant: t.Tenant, At: displayTime(r.CreatedAt), Kind: r.Kind, ID: id.KindOf(r.Kind).Format(r.ID), Status: r.Status, Amount: amount(r.Amount, a.Currency),
		})
	}
	if page.Reserved = amount(a.Reserved, a.Currency); unlisted > 0 {
		page.Unlisted = amount(unlisted, a.Currency)
	}
	return err
}

// parseEntryID returns the account and the number that make up an entry's id.
func parseEntryID(text string) (account uuid.UUID, number string, ok bool) {
	length := len(id.Entry.Format(uuid.Nil))
	if len(text) <= length || strings.Trim(text[length:], "0123456789") != "" {
		return uuid.Nil, "", false
	}
	account = id.Entry.Parse(text[:length])
	return account, text[length:], account != uuid.Nil
}
