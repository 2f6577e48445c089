// Package id converts between the UUIDs that are stored and the prefixed ids
// that the API shows.
package id

import (
	"encoding/base32"
	"encoding/binary"
	"strings"
	"time"

	"github.com/google/uuid"
)

// Kind is the prefix of one resource's ids.
type Kind string

// The kinds.
const (
	Account     Kind = "acct_"
	Entry       Kind = "ent_"
	Transfer    Kind = "tr_"
	Transaction Kind = "txn_"
	Hold        Kind = "hold_"
	Order       Kind = "ord_"
	Payment     Kind = "pay_"
	Refund      Kind = "re_"
	Payout      Kind = "po_"
	Adjustment  Kind = "adj_"
	Event       Kind = "evt_"

	WebhookEndpoint Kind = "we_"
)

var resources = map[string]Kind{
	"account": Account, "transfer": Transfer, "transaction": Transaction, "hold": Hold,
	"order": Order, "payment": Payment, "refund": Refund, "payout": Payout, "adjustment": Adjustment, "event": Event,
	"webhook_endpoint": WebhookEndpoint,
}

// KindOf returns the kind of a resource, by its name in the singular.
func KindOf[Name ~string](resource Name) Kind { return resources[string(resource)] }

// Resource is the reverse of KindOf.
func (k Kind) Resource() string {
	for name, kind := range resources {
		if kind == k {
			return name
		}
	}
	return ""
}

// Identify returns the resource that an id of any kind names, or uuid.Nil.
func Identify(text string) (Kind, uuid.UUID) {
	for _, kind := range resources {
		if u := kind.Parse(text); u != uuid.Nil {
			return kind, u
		}
	}
	return "", uuid.Nil
}

// Crockford's alphabet, in which ids sort as their UUIDs do.
var encoding = base32.NewEncoding("0123456789abcdefghjkmnpqrstvwxyz").WithPadding(base32.NoPadding)

// New returns a UUIDv7. They grow with time, so indexes are appended to and lists
// need no other order.
func New() uuid.UUID { return uuid.Must(uuid.NewV7()) }

// FirstAt returns the least UUID that New makes at t.
func FirstAt(t time.Time) (u uuid.UUID) {
	binary.BigEndian.PutUint64(u[:], uint64(max(0, t.UnixMilli()))<<16)
	return u
}

// TimeOf returns when New made u, to the millisecond.
func TimeOf(u uuid.UUID) time.Time { return time.Unix(u.Time().UnixTime()) }

// Format returns u as an id of kind k.
func (k Kind) Format(u uuid.UUID) string { return string(k) + encoding.EncodeToString(u[:]) }

// FormatOrNil is Format for an id that may be null.
func (k Kind) FormatOrNil(u *uuid.UUID) *string {
	if u == nil {
		return nil
	}
	return new(k.Format(*u))
}

// Parse returns the UUID in an id of kind k. Ids are opaque, so a malformed one
// is only an unknown one: it gives uuid.Nil, which no row has.
func (k Kind) Parse(text string) uuid.UUID {
	raw, _ := encoding.DecodeString(strings.TrimPrefix(text, string(k)))
	if u, err := uuid.FromBytes(raw); err == nil && k.Format(u) == text {
		return u
	}
	return uuid.Nil
}
