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
	"github.com/sekali/sekali/internal/id"
	"github.com/sekali/sekali/internal/provider"
	"github.com/sekali/sekali/internal/wire"
)

// This file decides what an intent is called at the provider. Nothing random goes into its reference
// or its digest. So if a restore or a failover loses the intent, the client's resend arrives at the
// same ones, and finds the first charge. Changing how either is derived would charge such payers twice.

// lookAhead is how many of a key's next references are searched for a lost intent. Earlier uses of the
// key that failed are not resent after a restore, so the use that succeeded may have a later one.
const lookAhead = 8

// HashKey returns what a resource keeps of its idempotency key.
func HashKey(key string) []byte {
	sum := sha256.Sum256([]byte(key))
	return sum[:]
}

// identity is what every kind of intent is given when it is created.
type identity struct {
	Ref
	number
	provider string
	keyHash  []byte
	digest   provider.Digest
}

// number is an intent's place among those that have used its key, with its reference. The reference follows
// from that place, unless it is a lost intent's.
type number struct {
	sequence  int64
	reference string
	// lost is money that has moved under the reference already, for the same request.
	lost *paydb.Discrepancy
}

func (s *Service) identify(ctx context.Context, q *paydb.Queries, source paydb.Source, req idempotency.Request, parts digestParts) (identity, error) {
	i := identity{Ref: Ref{source, req.Scope, id.New()}, provider: s.Provider.Name(), keyHash: HashKey(req.Key)}
	history, err := q.GetKeyHistory(ctx, paydb.GetKeyHistoryParams{TenantID: i.Tenant, Source: source, KeyHash: i.keyHash})
	if err != nil {
		return i, err
	}
	i.digest = parts.digest(history.Salt)
	i.number, err = s.chooseNumber(ctx, q, source, req.Key, history, i.digest)
	return i, err
}

// renumber moves an intent on to its key's next reference, because a lost intent has used its own.
func (s *Service) renumber(ctx context.Context, in *intent) error {
	key, err := keydb.New(in.tx).LockKeyOfIntent(ctx, keydb.LockKeyOfIntentParams{TenantID: in.Tenant, Endpoint: kinds[in.Source].endpoint, Intent: in.String()})
	if err != nil {
		return err
	}
	history, err := in.q.GetKeyHistory(ctx, paydb.GetKeyHistoryParams{TenantID: in.Tenant, Source: in.Source, KeyHash: HashKey(key.Key)})
	if err != nil {
		return err
	}
	n, err := s.chooseNumber(ctx, in.q, in.Source, key.Key, history, in.request.Digest)
	if err != nil {
		return err
	}
	if err := in.kind.renumber(ctx, in.q, n); err != nil {
		return err
	}
	in.request.Reference = n.reference
	return in.adopt(ctx, n.lost)
}

// chooseNumber returns the reference that this request had before it was lost, if a discrepancy shows
// one. Otherwise it returns the key's next number that no lost intent is known to have used.
func (s *Service) chooseNumber(
	ctx context.Context, q *paydb.Queries, source paydb.Source, key string, history paydb.GetKeyHistoryRow, digest provider.Digest,
) (number, error) {
	var references []string // by number
	for first := history.NextSequence; ; first += lookAhead {
		for n := int64(len(references)); n < first+lookAhead; n++ {
			references = append(references, sign(history.Salt, fmt.Sprintf("%s\n%s\n%d", kinds[source].endpoint, key, n))[:32])
		}
		if err := q.LockProviderReferences(ctx, references[first:]); err != nil {
			return number{}, err
		}
		lost, err := q.FindUnknownReferences(ctx, paydb.FindUnknownReferencesParams{Provider: s.Provider.Name(), ProviderReferences: references})
		if err != nil {
			return number{}, err
		}
		for _, d := range lost {
			n := int64(slices.Index(references, d.ProviderReference))
			switch {
			case digest.Differs(provider.Digest(d.Digest)) || slices.Contains(history.ProviderIds, d.ProviderID):
			case n >= first || d.Digest != "": // the key has moved past an earlier number, so only a digest proves a resend
				return number{max(n, history.NextSequence), d.ProviderReference, &d}, nil
			}
		}
		for n := first; n < first+lookAhead; n++ {
			if !slices.ContainsFunc(lost, func(d paydb.Discrepancy) bool { return d.ProviderReference == references[n] }) {
				return number{sequence: n, reference: references[n]}, nil
			}
		}
	}
}

// adopt makes the provider's record of a lost intent this one's, if there is one. From then on the
// intent is only looked up, and never sent.
func (in *intent) adopt(ctx context.Context, lost *paydb.Discrepancy) error {
	if lost == nil {
		return nil
	}
	closed, err := closeDiscrepancy(ctx, paydb.New(in.tx), *lost, "It was sent again, and is now "+in.String()+".")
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
func (parts digestParts) withSplitAccounts(ctx context.Context, q *paydb.Queries, tenant string, splits []ledger.Split) (digestParts, error) {
	if len(splits) == 0 {
		return parts, nil
	}
	ids, _ := ledger.Columns(splits)
	names, err := q.ListStableAccountNames(ctx, paydb.ListStableAccountNamesParams{TenantID: tenant, Ids: ids})
	return append(parts, names), err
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
