package id

import (
	"crypto/sha256"
	"strings"
	"time"

	"github.com/google/uuid"
)

// RequestPrefix starts a request's id.
const RequestPrefix = "req_"

// A request's id is stored with its key, so it is short: the time of a UUIDv7, and its last random bytes.
const timeBytes, randomBytes = 6, 4

// NewRequest returns an id for a request.
func NewRequest() string {
	u := New()
	return RequestPrefix + encoding.EncodeToString(append(u[:timeBytes], u[len(u)-randomBytes:]...))
}

// TimeOfRequest returns when NewRequest made an id, to the millisecond.
func TimeOfRequest(text string) (made time.Time, ok bool) {
	encoded, ok := strings.CutPrefix(text, RequestPrefix)
	raw, err := encoding.DecodeString(encoded)
	if !ok || err != nil || len(raw) != timeBytes+randomBytes {
		return time.Time{}, false
	}
	var u uuid.UUID
	copy(u[:], raw[:timeBytes])
	u[timeBytes] = 7 << 4 // the version
	return TimeOf(u), true
}

// HashKey returns what a resource keeps of its idempotency key.
func HashKey(key string) []byte {
	sum := sha256.Sum256([]byte(key))
	return sum[:]
}
