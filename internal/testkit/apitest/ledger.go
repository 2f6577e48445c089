package apitest

import (
	"fmt"
	"strings"
)

// TransactionBody returns the body of a transaction of some transfers' bodies, with any further members.
func TransactionBody(transfers []string, more ...string) string {
	return Object(append(more, `"transfers":[`+strings.Join(transfers, ",")+`]`)...)
}

// Split returns one element of [Splits].
func Split(account string, amount int) string {
	return fmt.Sprintf(`{"account_id":%q,"amount":%d}`, account, amount)
}

// Splits returns the member "splits".
func Splits(splits ...string) string { return `"splits":[` + strings.Join(splits, ",") + `]` }

// Transact sends a transaction of some transfers' bodies.
func (c Client) Transact(key string, transfers ...string) Response {
	c.t.Helper()
	return c.Post("/v1/transactions", key, TransactionBody(transfers))
}

// Reverse sends the reversal of a transfer or a transaction.
func (c Client) Reverse(key, original string, more ...string) Response {
	c.t.Helper()
	field := "transfer_id"
	if strings.HasPrefix(original, "txn_") {
		field = "transaction_id"
	}
	return c.Post("/v1/reversals", key, Object(append(more, fmt.Sprintf("%q:%q", field, original))...))
}

// PlaceHold sends a hold in rupiah.
func (c Client) PlaceHold(key, from, to string, amount int, more ...string) Response {
	c.t.Helper()
	return c.Post("/v1/holds", key, TransferBody(from, to, amount, more...))
}

// Capture captures a hold, with any members.
func (c Client) Capture(key, hold string, members ...string) Response {
	c.t.Helper()
	return c.Post("/v1/holds/"+hold+"/capture", key, Object(members...))
}

// Void voids a hold.
func (c Client) Void(key, hold string) Response {
	c.t.Helper()
	return c.Post("/v1/holds/"+hold+"/void", key, "{}")
}

// HasFunds fails the test unless the account holds that many rupiah, and has that many available.
func (c Client) HasFunds(account string, balance, available int) {
	c.t.Helper()
	c.Get("/v1/accounts/"+account).Is(200).Has("balance", fmt.Sprintf("%d.00", balance)).Has("available", fmt.Sprintf("%d.00", available))
}
