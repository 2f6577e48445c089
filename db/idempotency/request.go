package idempotency

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
	"unicode/utf8"
)

const (
	// MaxKeyLength is the most bytes that a scope, an endpoint or a key may have.
	MaxKeyLength = 255
	// MaxAnswerSize is the largest body that is stored. A larger one fails its
	// request and rolls the effect back.
	MaxAnswerSize = 1 << 20
	// MaxClockSkew is how far ahead the clock that gave [Request.FirstSent] may be. It is
	// a quarter of the retention if that is less.
	MaxClockSkew = 5 * time.Minute
)

// Request identifies one intent. Two requests are duplicates when their Scope,
// Endpoint and Key are equal.
type Request struct {
	// Scope is whose key this is: a tenant, a user or an account.
	Scope string
	// Endpoint names the operation, such as "POST /orders/:id".
	Endpoint string
	// Key is the caller's name for the intent.
	Key string
	// Fingerprint tells a retry from another request under the same key.
	Fingerprint Fingerprint
	// FormerFingerprint is optionally the fingerprint that an earlier version of your program
	// gave this request. A key that was stored with it is replayed.
	FormerFingerprint Fingerprint
	// ID optionally names this attempt. Replays report the first one.
	ID string

	// Invalid optionally says what is wrong with the request. It is still replayed if
	// its key has an answer for its fingerprint, so that a stricter rule never turns a
	// retry into an error. Otherwise nothing runs, and this is the error.
	Invalid error
	// FirstSent is optionally when the caller first sent the request. If an answer from
	// then may have expired, the request can only be replayed, or get [ErrKeyExpired].
	FirstSent time.Time
	// Row optionally names a row that the handler locks, such as by its id. Requests that
	// name the same row take turns in memory, so a locked row delays only them.
	Row string
	// Expected is optionally the answer on success, if that is known beforehand. It is written
	// with the claim, and the key's row is written again only if the handler answers otherwise.
	Expected Answer
}

// checkFirstSent reports why FirstSent does not let the request run. The skew that is
// allowed is also taken off the retention, so a request stops running before its answer expires.
func (r Request) checkFirstSent(retention time.Duration) error {
	switch age, skew := time.Since(r.FirstSent), min(MaxClockSkew, retention/4); {
	case r.FirstSent.IsZero():
		return nil
	case age < -skew:
		return ErrFirstSentAhead
	case age > retention-skew:
		return ErrKeyExpired
	}
	return nil
}

// keyID is the primary key of a key's row.
type keyID struct{ scope, endpoint, key string }

func (r Request) keyID() keyID { return keyID{r.Scope, r.Endpoint, r.Key} }

func (r Request) validate() error {
	for _, field := range [...]struct{ name, value string }{{"Scope", r.Scope}, {"Endpoint", r.Endpoint}, {"Key", r.Key}} {
		if strings.Trim(field.value, " \t\r\n") == "" || !storable(field.value) {
			return fmt.Errorf("idempotency: Request.%s must be 1 to %d bytes of UTF-8 with no NUL, and not blank", field.name, MaxKeyLength)
		}
	}
	if !storable(r.ID) {
		return fmt.Errorf("idempotency: Request.ID must be at most %d bytes of UTF-8 with no NUL", MaxKeyLength)
	}
	return nil
}

func storable(s string) bool {
	return len(s) <= MaxKeyLength && utf8.ValidString(s) && !strings.ContainsRune(s, 0)
}

// Answer is what a request and its retries are told. Its Status, an HTTP status
// code, decides what becomes of the handler's writes:
//
//   - Below 400, they commit, and the answer is stored.
//   - 408, 425, 429 and 5xx ask for a retry: everything is rolled back, the key too.
//   - Any other 4xx is a refusal. The writes are undone and the answer is stored,
//     so that a late duplicate cannot succeed after the caller was told no.
type Answer struct {
	Status      int
	ContentType string
	Location    string
	// Header holds any other headers to replay.
	Header map[string][]string
	Body   []byte

	busyRow string // is set by Busy
}

func (a Answer) transient() bool {
	return a.Status >= 500 || a.Status == 408 || a.Status == 425 || a.Status == 429
}

func (a Answer) refusal() bool { return a.Status >= 400 && !a.transient() }

func (a Answer) storedStatus() int32 { return int32(a.Status) } //nolint:gosec // it has been validated

// validate reports why a cannot be stored.
func (a Answer) validate() error {
	switch {
	case a.Status < 200:
		return errors.New("idempotency: the handler gave no answer")
	case a.transient():
		return fmt.Errorf("idempotency: status %d cannot be stored; return an error instead", a.Status)
	case len(a.Body) > MaxAnswerSize:
		return fmt.Errorf("idempotency: an answer of %d bytes is too large to store; the limit is %d", len(a.Body), MaxAnswerSize)
	}
	return nil
}

func (a Answer) equal(b Answer) bool {
	return a.Status == b.Status && a.ContentType == b.ContentType && a.Location == b.Location &&
		maps.EqualFunc(a.Header, b.Header, slices.Equal) && bytes.Equal(a.Body, b.Body)
}

// Result is an answer and how it was reached. Duplicates may share one Body and
// Header, so do not change them.
type Result struct {
	Answer
	// Replayed reports that an earlier request claimed the key.
	Replayed bool
	// RequestID is the ID of the request that claimed the key.
	RequestID string
	// ExpiresAt is when the key is new again. It is zero if the answer was not stored.
	ExpiresAt time.Time
}

// Stored reports whether retries will be given this answer.
func (r Result) Stored() bool { return !r.ExpiresAt.IsZero() }
