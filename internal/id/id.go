// Package id converts between the UUIDs that are stored and the prefixed ids
// that the API shows.
package id

import (
	"encoding/base32"
	"strings"

	"github.com/google/uuid"

	"github.com/sekali/sekali/db/paydb"
)

// Kind is the prefix of one resource's ids.
type Kind string

// The kinds.
const (
	Account  Kind = "acct_"
	Entry    Kind = "ent_"
	Transfer Kind = "tr_"
	Order    Kind = "ord_"
	Payment  Kind = "pay_"
	Refund   Kind = "re_"
)

// KindOf returns the kind of an entry's source.
func KindOf(source paydb.Source) Kind {
	return map[paydb.Source]Kind{paydb.SourceTransfer: Transfer, paydb.SourcePayment: Payment, paydb.SourceRefund: Refund}[source]
}

// Crockford's alphabet, in which ids sort as their UUIDs do.
var encoding = base32.NewEncoding("0123456789abcdefghjkmnpqrstvwxyz").WithPadding(base32.NoPadding)

// New returns a UUIDv7. They grow with time, so indexes are appended to and lists
// need no other order.
func New() uuid.UUID { return uuid.Must(uuid.NewV7()) }

// Format returns u as an id of kind k.
func (k Kind) Format(u uuid.UUID) string { return string(k) + encoding.EncodeToString(u[:]) }

// Parse returns the UUID in an id of kind k. Ids are opaque, so a malformed one
// is only an unknown one: it gives uuid.Nil, which no row has.
func (k Kind) Parse(text string) uuid.UUID {
	raw, _ := encoding.DecodeString(strings.TrimPrefix(text, string(k)))
	if u, err := uuid.FromBytes(raw); err == nil && k.Format(u) == text {
		return u
	}
	return uuid.Nil
}
