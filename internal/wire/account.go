package wire

import (
	"github.com/sekali/sekali/db/money"
	"github.com/sekali/sekali/db/paydb"
	"github.com/sekali/sekali/internal/id"
)

// The kinds of account. A tenant makes the standard ones, and Sekali its own.
const (
	KindStandard = "standard"
	KindSystem   = "system"
)

// ShowKind returns the kind of an account, given whether it is one of Sekali's own.
func ShowKind(clearing bool) string {
	if clearing {
		return KindSystem
	}
	return KindStandard
}

// Account is an account as the API shows it.
type Account struct {
	ID            string `json:"id"`
	Kind          string `json:"kind"`
	Name          string `json:"name"`
	Currency      string `json:"currency"`
	Balance       string `json:"balance"`
	Available     string `json:"available"`
	AllowNegative bool   `json:"allow_negative"`
	labels
	Owed   string `json:"owed"`
	Frozen bool   `json:"frozen"`
}

// ShowAccount returns an account's wire form.
func ShowAccount(a paydb.Account) Account {
	currency := money.Currency(a.Currency)
	return Account{
		ID: id.Account.Format(a.ID), Kind: ShowKind(a.Clearing), Name: a.Name, Currency: a.Currency, AllowNegative: a.AllowNegative, Frozen: a.Frozen,
		Balance: currency.Format(a.Balance), Available: currency.Format(a.Balance - a.Reserved), Owed: currency.Format(a.Owed),
		labels: labels{a.Reference, a.Metadata, Time(a.CreatedAt)},
	}
}

// Entry is a line of an account's statement.
type Entry struct {
	ID          string       `json:"id"`
	AccountID   string       `json:"account_id"`
	Amount      string       `json:"amount"`
	Balance     string       `json:"balance"`
	Currency    string       `json:"currency"`
	SourceType  paydb.Source `json:"source_type"`
	SourceID    string       `json:"source_id"`
	CreatedAt   Time         `json:"created_at"`
	AccountName string       `json:"account_name"`
	// Reference is the source's.
	Reference *string `json:"reference"`
	// OtherAccountID is the other side of the source, unless that is several accounts.
	OtherAccountID *string `json:"other_account_id"`
}

// Balance is an account's balance as of a time.
type Balance struct {
	AccountID string `json:"account_id"`
	Balance   string `json:"balance"`
	Currency  string `json:"currency"`
	AsOf      Time   `json:"as_of"`
	// These are the account's.
	Name      string  `json:"account_name"`
	Kind      string  `json:"account_kind"`
	Reference *string `json:"account_reference"`
}
