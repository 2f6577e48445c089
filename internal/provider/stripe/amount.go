package stripe

import (
	"fmt"
	"slices"
	"strings"

	sdk "github.com/stripe/stripe-go/v85"

	"github.com/sekali/sekali/db/money"
	"github.com/sekali/sekali/internal/provider"
)

// maxAmount is the most that any card takes, in Stripe's unit. A card's network may take less.
const maxAmount = 999_999_999_999

// currencies are those that Stripe charges in. UGX is left out: Stripe documents it both with no
// decimals and with two, and the wrong guess charges a hundredfold.
var currencies = strings.Fields(`
	AED AFN ALL AMD AOA ARS AUD AWG AZN BAM BBD BDT BHD BIF BMD BND BOB BRL BSD BWP BYN BZD
	CAD CDF CHF CLP CNY COP CRC CVE CZK DJF DKK DOP DZD EGP ETB EUR FJD FKP GBP GEL GIP GMD GNF GTQ
	GYD HKD HNL HTG HUF IDR ILS INR ISK JMD JOD JPY KES KGS KHR KMF KRW KWD KYD KZT LAK LBP LKR LRD
	LSL MAD MDL MGA MKD MMK MNT MOP MUR MVR MWK MXN MYR MZN NAD NGN NIO NOK NPR NZD OMR PAB PEN PGK
	PHP PKR PLN PYG QAR RON RSD RUB RWF SAR SBD SCR SEK SGD SHP SLE SOS SRD SZL THB TJS TND TOP TRY
	TTD TWD TZS UAH USD UYU UZS VND VUV WST XAF XCD XCG XOF XPF YER ZAR ZMW`)

// unit relates Stripe's unit of a currency to the minor unit of ISO 4217.
type unit struct {
	// ours minor units are worth theirs of Stripe's.
	ours, theirs int64
	// step is what an amount in minor units must be a multiple of.
	step int64
}

func unitOf(currency money.Currency) unit {
	switch currency {
	case "ISK": // no decimals by ISO 4217, and two at Stripe
		return unit{ours: 1, theirs: 100, step: 1}
	case "MGA": // the reverse
		return unit{ours: 100, theirs: 1, step: 100}
	case "BHD", "JOD", "KWD", "OMR", "TND": // three decimals, of which the last must be zero
		return unit{ours: 1, theirs: 1, step: 10}
	}
	return unit{ours: 1, theirs: 1, step: 1}
}

func checkAmount(minor int64, currency money.Currency) error {
	u := unitOf(currency)
	switch most := maxAmount * u.ours / u.theirs / u.step * u.step; {
	case !slices.Contains(currencies, string(currency)):
		return &provider.Unsupported{Field: "currency", Message: "cannot be charged through Stripe"}
	case minor%u.step != 0:
		return &provider.Unsupported{Field: "amount", Message: fmt.Sprintf("must be a multiple of %s %s at Stripe", currency.Format(u.step), currency)}
	case minor > most:
		return &provider.Unsupported{Field: "amount", Message: fmt.Sprintf("must be at most %s %s at Stripe", currency.Format(most), currency)}
	}
	return nil
}

// toStripe is exact for an amount that has passed checkAmount.
func toStripe(minor int64, currency money.Currency) int64 {
	u := unitOf(currency)
	return minor * u.theirs / u.ours
}

func fromStripe(amount int64, code sdk.Currency) (minor int64, currency money.Currency) {
	currency = money.Currency(strings.ToUpper(string(code)))
	u := unitOf(currency)
	return amount * u.ours / u.theirs, currency
}
