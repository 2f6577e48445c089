package xendit

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/sekali/sekali/db/money"
	"github.com/sekali/sekali/internal/provider"
)

// maxText is the most characters in an account's number, and in its holder's name.
const maxText = 100

// prefixes has the currencies that Xendit pays out, each with how the codes of its channels begin.
var prefixes = map[money.Currency]string{"IDR": "ID_", "MYR": "MY_", "PHP": "PH_", "THB": "TH_", "VND": "VN_"}

type channel struct {
	Code     string         `json:"channel_code"`
	Currency money.Currency `json:"currency"`
}

// Load reads Xendit's list of banks and wallets.
func (a *Adapter) Load(ctx context.Context) error {
	var channels []channel
	if err := a.call(ctx, http.MethodGet, "/payouts_channels", nil, &channels); err != nil {
		return err
	}
	if len(channels) == 0 {
		return errors.New("xendit lists no channels")
	}
	a.channels.Store(&channels)
	return nil
}

// Check implements [provider.Provider].
func (a *Adapter) Check(req provider.Request) error {
	if err := CheckLimits(req); err != nil {
		return err
	}
	prefix, code := prefixes[req.Currency], req.Destination.Channel
	if !strings.HasPrefix(code, prefix) || a.lacks(channel{code, req.Currency}) {
		return &provider.Unsupported{Field: "destination.channel", Message: "must be one of Xendit's channel codes for " + string(req.Currency) + ", which begin with " + prefix}
	}
	return nil
}

// CheckLimits returns a [*provider.Unsupported] for a payout that Xendit refuses on every channel.
func CheckLimits(req provider.Request) error {
	switch to := req.Destination; {
	case prefixes[req.Currency] == "":
		return &provider.Unsupported{Field: "currency", Message: "must be IDR, MYR, PHP, THB or VND at Xendit"}
	case req.Currency == "IDR" && req.Amount%100 != 0:
		return &provider.Unsupported{Field: "amount", Message: "must be whole rupiah at Xendit"}
	case utf8.RuneCountInString(to.AccountNumber) > maxText:
		return &provider.Unsupported{Field: "destination.account_number", Message: "must be at most 100 characters at Xendit"}
	case utf8.RuneCountInString(to.HolderName) > maxText:
		return &provider.Unsupported{Field: "destination.holder_name", Message: "must be at most 100 characters at Xendit"}
	}
	return nil
}

// lacks reports whether Xendit's list has channels in c's currency, and c is not one of them.
func (a *Adapter) lacks(c channel) bool {
	listed := a.channels.Load()
	return listed != nil && !slices.Contains(*listed, c) && slices.ContainsFunc(*listed, func(other channel) bool { return other.Currency == c.Currency })
}
