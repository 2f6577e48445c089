package payment

import (
	"cmp"
	"context"
	"encoding/hex"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/uuid"

	"github.com/sekali/sekali/db/ledger"
	"github.com/sekali/sekali/db/paydb"
	"github.com/sekali/sekali/internal/id"
	"github.com/sekali/sekali/internal/provider"
)

// params is what a client asks for, in one kind of intent.
type params interface {
	links() links
	// digestParts returns what its digest covers.
	digestParts(paydb.DescribeDraftsRow) digestParts
	// encode returns its row as the function that inserts it takes that.
	encode(*draft) (jsontext.Value, error)
	// explain puts the ledger's refusal into words.
	explain(error) error
	// row returns the row that is inserted, or nil if the database decides a part of it.
	row(*draft) kind
}

// links is what a request names. An id that it does not have is nil.
type links struct {
	account, order, payment uuid.UUID
	splitAccounts           []uuid.UUID
	reference               *string
	currency                string
}

// accounts returns those that a new intent locks, with the one that all of its kind share last.
func (l links) accounts(source paydb.Source) uuid.UUIDs {
	clearing := ledger.ClearingID(l.currency)
	if source == paydb.SourcePayout {
		clearing = ledger.PayoutClearingID(l.currency)
	}
	return slices.Concat(uuid.UUIDs{l.account}, l.splitAccounts, uuid.UUIDs{clearing})
}

// exclusive returns what two new intents cannot share within one statement.
func (l links) exclusive() (names []string) {
	for _, u := range []uuid.UUID{l.order, l.payment} {
		if u != uuid.Nil {
			names = append(names, u.String())
		}
	}
	if l.reference != nil {
		names = append(names, *l.reference)
	}
	return names
}

// draft is an intent before it has a row.
type draft struct {
	Ref
	params        params
	links         links
	key, provider string

	// Each transaction that tries to create it sets these. The number is a guess until that transaction has confirmed it.
	known  paydb.DescribeDraftsRow
	digest provider.Digest
	number
}

// commonColumns are those that every kind of intent is inserted with.
type commonColumns struct {
	TenantID          string            `json:"tenant_id"`
	ID                uuid.UUID         `json:"id"`
	KeyHash           string            `json:"key_hash"`
	KeySequence       int64             `json:"key_sequence"`
	Provider          string            `json:"provider"`
	ProviderReference string            `json:"provider_reference"`
	Digest            provider.Digest   `json:"digest"`
	Reference         *string           `json:"reference,omitzero"`
	Metadata          map[string]string `json:"metadata,omitempty"`
}

func (d *draft) columns(metadata map[string]string) commonColumns {
	return commonColumns{d.Tenant, d.ID, `\x` + hex.EncodeToString(id.HashKey(d.key)), d.sequence, d.provider, d.reference, d.digest, d.links.reference, metadata}
}

// describeDrafts reads what is known of each draft's key and of the rows that it names.
func describeDrafts(ctx context.Context, q *paydb.Queries, drafts []*draft) error {
	list := listIDs(mapAll(drafts, func(d *draft) Ref { return d.Ref }))
	p := paydb.DescribeDraftsParams{TenantID: list.TenantID, TenantIds: list.TenantIds, Source: drafts[0].Source}
	for _, d := range drafts {
		p.KeyHashes, p.AccountIds = append(p.KeyHashes, id.HashKey(d.key)), append(p.AccountIds, d.links.account)
		p.OrderIds, p.PaymentIds = append(p.OrderIds, d.links.order), append(p.PaymentIds, d.links.payment)
		p.SplitAccountIds = append(p.SplitAccountIds, "{"+strings.Join(uuid.UUIDs(d.links.splitAccounts).Strings(), ",")+"}")
	}
	rows, err := q.DescribeDrafts(ctx, p)
	if err != nil || len(rows) != len(drafts) {
		return cmp.Or(err, ledger.ErrUnknownTenant)
	}
	for i, d := range drafts {
		d.known = rows[i]
	}
	return nil
}
