package payment

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/sekali/sekali/db/idempotency"
	"github.com/sekali/sekali/db/keydb"
	"github.com/sekali/sekali/db/ledger"
	"github.com/sekali/sekali/db/paydb"
	"github.com/sekali/sekali/internal/provider"
	"github.com/sekali/sekali/internal/wire"
)

// This file decides what an intent is called at the provider. Nothing random goes into its reference
// or its digest. So if a restore or a failover loses the intent, the client's resend arrives at the
// same ones, and finds the first charge. Changing how either is derived would charge such payers twice.

// lookAhead is how many of a key's next references are searched for a lost intent. Earlier uses of the
// key that failed are not resent after a restore, so the use that succeeded may have a later one.
const lookAhead = 8

// number is an intent's place among those that have used its key, with its reference. The reference follows
// from that place, unless it is a lost intent's.
type number struct {
	sequence  int64
	reference string
	// lost is money that has moved under the reference already, for the same request.
	lost *paydb.Discrepancy
}

// renumber moves an intent on to its key's next reference, because a lost intent has used its own.
func (s *Service) renumber(ctx context.Context, in *intent) error {
	key, err := keydb.New(in.tx).GetKeyOfIntent(ctx, keydb.GetKeyOfIntentParams{TenantID: in.Tenant, Endpoint: kinds[in.Source].endpoint, Intent: in.String()})
	if err != nil {
		return err
	}
	d := &draft{Ref: in.Ref, key: key, provider: in.provider, digest: in.request.Digest}
	if err := describeDrafts(ctx, in.q, []*draft{d}); err != nil {
		return err
	}
	d.expectNumber()
	for confirmed := false; !confirmed; {
		if confirmed, err = confirmNumbers(ctx, in.tx, []*draft{d}, func() error { return nil }); err != nil {
			return err
		}
	}
	if err := in.kind.renumber(ctx, in.q, d.number); err != nil {
		return err
	}
	in.request.Reference = d.reference
	return in.adopt(ctx, d.lost)
}

// expectNumber gives d its key's next number, unless an earlier try has found that it needs another.
func (d *draft) expectNumber() {
	if next := d.known.NextSequence; d.reference == "" || d.sequence < next {
		d.number = number{sequence: next, reference: d.referenceOf(next)}
	}
}

// confirmNumbers locks the drafts' references, and then reads the discrepancies, in the round trip of meanwhile's query.
// If those show that a draft needs another number, it gets that one, which has yet to be confirmed.
func confirmNumbers(ctx context.Context, tx *idempotency.Tx, drafts []*draft, meanwhile func() error) (confirmed bool, err error) {
	_ = paydb.New(tx.Pipeline()).LockProviderReferences(ctx, mapAll(drafts, func(d *draft) string { return d.reference })) // it reports its error later
	params := paydb.FindUnknownReferencesParams{Provider: drafts[0].provider, ProviderReferences: slices.Concat(mapAll(drafts, (*draft).referencesInReach)...)}
	var lost []paydb.Discrepancy
	err = tx.Together(ctx, func(db keydb.DBTX) (err error) {
		lost, err = paydb.New(db).FindUnknownReferences(ctx, params)
		return err
	}, meanwhile)
	if err != nil || len(lost) == 0 {
		return err == nil, err
	}
	confirmed = true
	for _, d := range drafts {
		expected := d.number
		d.number = d.choose(lost)
		confirmed = confirmed && d.reference == expected.reference && d.sequence == expected.sequence
	}
	return confirmed, nil
}

func (d *draft) referenceOf(n int64) string {
	return sign(d.known.Salt, fmt.Sprintf("%s\n%s\n%d", kinds[d.Source].endpoint, d.key, n))[:32]
}

// referencesInReach returns, by number, the references of d's key that a lost intent is searched under.
func (d *draft) referencesInReach() []string {
	references := make([]string, d.sequence+lookAhead)
	for n := range references {
		references[n] = d.referenceOf(int64(n))
	}
	return references
}

// choose returns the reference that this request had before it was lost, if a discrepancy shows one.
// Otherwise it returns the key's next number that no lost intent is known to have used.
func (d *draft) choose(lost []paydb.Discrepancy) number {
	references, next := d.referencesInReach(), d.known.NextSequence
	free := next
	for i, reference := range references {
		n := int64(i)
		for _, l := range lost {
			if l.ProviderReference != reference {
				continue
			}
			// The key has moved past an earlier number, so there only a digest proves a resend.
			if !d.digest.Differs(provider.Digest(l.Digest)) && !slices.Contains(d.known.ProviderIds, l.ProviderID) && (n >= next || l.Digest != "") {
				return number{max(n, next), reference, &l}
			}
			if n == free {
				free++
			}
		}
	}
	return number{sequence: free, reference: d.referenceOf(free)}
}

// adopt makes the provider's record of a lost intent this one's, if there is one. From then on the
// intent is only looked up, and never sent.
func (in *intent) adopt(ctx context.Context, lost *paydb.Discrepancy) error {
	if lost == nil {
		return nil
	}
	closed, err := closeDiscrepancy(ctx, paydb.New(in.tx), *lost, Review{Reason: "It was sent again, and is now " + in.String() + "."})
	if err != nil {
		return err
	}
	next := state{status: paydb.StatusProcessing, providerID: lost.ProviderID}
	if closed == 0 { // the operator may have returned the money, or credited it by hand
		next.status, next.reason = paydb.StatusNeedsReview, wire.ReasonHandled
		next.message = "An earlier send moved money, and an operator has dealt with that already."
	}
	return in.transition(ctx, next)
}

// belongsToAnother reports whether the provider's record under req's reference is that of a different request.
func belongsToAnother(req provider.Request, r provider.Result) bool {
	return r.Found() && r.ID != req.ID && req.Digest.Differs(r.Digest)
}

// digestParts are what a digest covers. They hold no id, since a restore changes ids. A nil part is
// unknown, and agrees with anything.
type digestParts [][]string

func (parts digestParts) digest(salt []byte) provider.Digest {
	hashes := make([]string, len(parts))
	for i, part := range parts {
		if part == nil {
			continue
		}
		var text strings.Builder
		for _, field := range part {
			fmt.Fprintf(&text, "%d:%s", len(field), field)
		}
		hashes[i] = sign(salt, text.String())[:12]
	}
	return provider.Digest(strings.Join(hashes, "."))
}

// keyPart names an account or an order by the key that made it. An older release did not record that key.
func keyPart(keyHash []byte) []string {
	if keyHash == nil {
		return nil
	}
	return []string{string(keyHash)}
}

// withSplitAccounts adds a part that names the accounts of a request's splits, if it has any.
func (parts digestParts) withSplitAccounts(known paydb.DescribeDraftsRow) digestParts {
	if len(known.SplitAccounts) == 0 {
		return parts
	}
	return append(parts, known.SplitAccounts)
}

// withOptions appends what is optional in a request to fields.
func withOptions(splits []ledger.Split, reference *string, metadata map[string]string, fields ...string) []string {
	for _, split := range splits {
		fields = append(fields, strconv.FormatInt(split.Amount, 10))
	}
	fields = append(fields, orEmpty(reference))
	for _, name := range slices.Sorted(maps.Keys(metadata)) {
		fields = append(fields, name, metadata[name])
	}
	return fields
}

func orEmpty(text *string) string {
	if text == nil {
		return ""
	}
	return *text
}

func sign(salt []byte, text string) string {
	mac := hmac.New(sha256.New, salt)
	mac.Write([]byte(text))
	return hex.EncodeToString(mac.Sum(nil))
}
