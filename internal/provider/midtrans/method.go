package midtrans

import (
	"regexp"
	"slices"
	"strings"

	"github.com/sekali/sekali/internal/provider"
)

const (
	methodQRIS    = "qris"
	methodMandiri = "mandiri_bill"
)

// namedMethods are the payment methods other than a card's token.
var namedMethods = []string{methodQRIS, "bca_va", "bni_va", "bri_va", "cimb_va", "permata_va", methodMandiri}

// cardToken begins with the card's first digits, and is too long to be a card's number.
var cardToken = regexp.MustCompile(`^\d{6}[0-9A-Za-z-]{20,}$`)

func checkMethod(method string) error {
	if slices.Contains(namedMethods, method) || cardToken.MatchString(method) {
		return nil
	}
	return &provider.Unsupported{Field: "payment_method", Message: "must be a Midtrans card token, or one of " + strings.Join(namedMethods, ", ")}
}

type chargeRequest struct {
	PaymentType string `json:"payment_type"`
	Order       struct {
		ID     string `json:"order_id"`
		Amount int64  `json:"gross_amount"`
	} `json:"transaction_details"`
	Card struct {
		Token        string `json:"token_id"`
		Authenticate bool   `json:"authentication"`
	} `json:"credit_card,omitzero"`
	Transfer struct {
		Bank string `json:"bank"`
	} `json:"bank_transfer,omitzero"`
	Bill struct {
		Label string `json:"bill_info1"`
		Value string `json:"bill_info2"`
	} `json:"echannel,omitzero"`
	Digest provider.Digest `json:"custom_field1,omitzero"`
}

func newChargeRequest(req provider.Request) (c chargeRequest) {
	c.Order.ID, c.Order.Amount, c.Digest = req.Reference, req.Amount/rupiah, req.Digest
	switch bank, isAccount := strings.CutSuffix(req.Method, "_va"); {
	case req.Method == methodQRIS:
		c.PaymentType = "qris"
	case req.Method == methodMandiri:
		c.PaymentType, c.Bill.Label, c.Bill.Value = "echannel", "Payment:", "Online"
	case isAccount:
		c.PaymentType, c.Transfer.Bank = "bank_transfer", bank
	default:
		c.PaymentType, c.Card.Token, c.Card.Authenticate = "credit_card", req.Method, true
	}
	return c
}

// nextAction returns what a pending charge asks of its payer, or nil if r does not say.
func (r reply) nextAction() map[string]string {
	switch {
	case r.Status != "pending":
		return map[string]string{"type": "wait"}
	case r.RedirectURL != "":
		return map[string]string{"type": "redirect", "url": r.RedirectURL}
	case r.QRString != "":
		return map[string]string{"type": "qris", "qr_string": r.QRString}
	case len(r.Accounts) > 0:
		return map[string]string{"type": "virtual_account", "bank": r.Accounts[0].Bank, "number": r.Accounts[0].Number}
	case r.PermataAccount != "":
		return map[string]string{"type": "virtual_account", "bank": "permata", "number": r.PermataAccount}
	case r.BillKey != "":
		return map[string]string{"type": "bill", "biller_code": r.BillerCode, "bill_key": r.BillKey}
	}
	return nil
}

// fallbackAction is for a payer whose instructions were only in a reply that was lost.
func (a *Adapter) fallbackAction(r reply) map[string]string {
	if r.PaymentType == "qris" {
		return map[string]string{"type": "qris_image", "url": a.url + "/v2/qris/" + r.ID + "/qr-code"}
	}
	return map[string]string{"type": "wait"}
}
