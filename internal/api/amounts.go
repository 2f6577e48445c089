package api

import (
	"fmt"

	"github.com/sekali/sekali/db/ledger"
	"github.com/sekali/sekali/db/money"
	"github.com/sekali/sekali/internal/id"
)

func (f fields) currency() money.Currency {
	text := f.text("currency", maxText)
	if text == "" {
		return ""
	}
	currency, err := money.ParseCurrency(text)
	f.check("currency", err)
	return currency
}

// amount reads the member "amount", which is above zero, in minor units. With no currency it can only check the form.
func (f fields) amount(currency money.Currency) int64 {
	return f.decimal("amount", currency.Parse)
}

// price reads an amount that may be zero or negative.
func (f fields) price(name string, currency money.Currency) int64 {
	return f.decimal(name, currency.ParsePrice)
}

func (f fields) decimal(name string, parse func(string) (int64, error)) int64 {
	value := f.take(name, `0"`, "a number or a string")
	if value == nil {
		return 0
	}
	minor, err := parse(unquote(value))
	f.check(name, err)
	return minor
}

// amountOrAll reads an amount that may be left out. Null is not taken for absent here, because a
// value that is missing in the client would then move everything.
func (f fields) amountOrAll(currency money.Currency, leavingOut string) *int64 {
	if _, given := f.members["amount"]; f.has("amount") {
		return new(f.amount(currency))
	} else if given {
		f.reject("amount", "cannot be null; leave it out to "+leavingOut)
	}
	return nil
}

// splits reads the optional parts of an amount. They are not compared with an amount that is unknown, or 0.
func (f fields) splits(currency money.Currency, amount int64) []ledger.Split {
	if !f.has("splits") {
		return nil
	}
	splits := []ledger.Split{} // to a refund, an empty list is not the default
	f.each("splits", 0, ledger.MaxSplits, func(f fields) {
		splits = append(splits, ledger.Split{AccountID: id.Account.Parse(f.text("account_id", maxText)), Amount: f.amount(currency)})
	})
	if sum := sumOf(splits); currency != "" && amount > 0 && sum > amount {
		f.reject("splits", fmt.Sprintf("come to %s, which is more than the amount of %s", currency.Format(sum), currency.Format(amount)))
	}
	return splits
}

func sumOf(splits []ledger.Split) (sum int64) {
	for _, split := range splits {
		sum += split.Amount
	}
	return sum
}
