package midtrans

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/sekali/sekali/internal/provider"
)

// digestPrefix comes before the digest in a refund's reason, which is the only text that a refund keeps.
const digestPrefix = "Refund, ref. "

// walletReason is the reason of a refund that GoPay may show to the payer, who can also have paid a QRIS code with it.
const walletReason = "Pengembalian dana (refund)"

// refundsTake allows for the two days that a bank may need, and a weekend.
const refundsTake = 4 * 24 * time.Hour

type refundRequest struct {
	Key    string `json:"refund_key"`
	Amount int64  `json:"amount"`
	Reason string `json:"reason"`
}

// refund sends req, unless its charge, order, shows that it was made already or cannot be made.
func (a *Adapter) refund(ctx context.Context, req provider.Request, order reply) provider.Result {
	switch known := order.refundResult(req); {
	case order.Code == codeNotFound:
		return provider.Result{Outcome: provider.NotDone, Message: known.Message}
	case order.hidesRefunds(): // an earlier send cannot be ruled out, and a charge that is charged back takes no refund
		return provider.Result{Outcome: provider.NotDone, Permanent: strings.HasSuffix(order.Status, "chargeback"), Message: known.Message}
	case known.Outcome != provider.NotDone:
		return known
	case order.PaymentType == "bank_transfer" || order.PaymentType == "echannel":
		return provider.Result{Outcome: provider.Declined, Message: "Midtrans cannot refund a bank transfer."}
	}
	body := refundRequest{Key: req.Reference, Amount: req.Amount / rupiah, Reason: "Refund"}
	if order.PaymentType == methodGoPay || order.PaymentType == methodQRIS {
		body.Reason = walletReason
	} else if req.Digest != "" {
		body.Reason = digestPrefix + string(req.Digest)
	}
	r, err := a.postRefund(ctx, order, body)
	if err != nil {
		return provider.SendFailure(err)
	}
	// Even an approval does not say whether the bank has confirmed it. The charge's list of refunds does.
	return a.confirm(ctx, req, r)
}

// postRefund asks a wallet directly, which answers at once. An account may not have that endpoint for
// every wallet, and the refund's key makes it safe to try the other.
func (a *Adapter) postRefund(ctx context.Context, order reply, body refundRequest) (reply, error) {
	if slices.Contains([]string{methodQRIS, methodGoPay, methodShopeePay}, order.PaymentType) {
		r, err := post(ctx, a, pathOf(order.ID, "refund/online/direct"), body.Key, body)
		if err != nil || !slices.Contains([]string{"402", codeNotFound, "412"}, r.Code) {
			return r, err
		}
	}
	return post(ctx, a, pathOf(order.ID, "refund"), body.Key, body)
}

// hidesRefunds reports whether money has gone back, by the charge's status, and yet the reply has no list of refunds.
func (r reply) hidesRefunds() bool {
	return len(r.Refunds) == 0 && (strings.HasSuffix(r.Status, "refund") || strings.HasSuffix(r.Status, "chargeback"))
}

// refundResult finds a refund among those of a charge, which are all that Midtrans has accepted.
func (r reply) refundResult(req provider.Request) provider.Result {
	if r.Code == codeNotFound { // a key for another account, perhaps, which proves nothing about the refund
		return provider.Result{Outcome: provider.Unknown, Message: "midtrans does not know the charge"}
	}
	if r.hidesRefunds() {
		return provider.Result{Outcome: provider.Unknown, Hidden: true, Message: "The charge's status at Midtrans is " + r.Status + ", and its refunds are not listed."}
	}
	for _, entry := range r.Refunds {
		if entry.Key == req.Reference || strconv.FormatInt(entry.ID, 10) == req.ID {
			return r.entryResult(entry)
		}
	}
	if req.ID != "" { // it was among them, and Midtrans has no status for a refund that failed
		return provider.Result{Outcome: provider.Declined, ID: req.ID, Message: "Midtrans no longer has the refund."}
	}
	return provider.Result{Outcome: provider.NotDone}
}

func (r reply) entryResult(entry refundEntry) provider.Result {
	outcome := provider.Succeeded
	if entry.ConfirmedAt == "" {
		outcome = provider.Pending
	}
	result := r.result(outcome, strconv.FormatInt(entry.ID, 10), entry.Amount)
	if result.MayTake = refundsTake; entry.Amount == "0.00" { // that is how a direct refund that was denied is written
		result = provider.Result{Outcome: provider.Declined, ID: strconv.FormatInt(entry.ID, 10), Message: "The bank denied the refund."}
	}
	if digest, ok := strings.CutPrefix(entry.Reason, digestPrefix); ok {
		result.Digest = provider.Digest(digest)
	}
	return result
}
