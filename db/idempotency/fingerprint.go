package idempotency

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"sync"

	"github.com/go-json-experiment/json/jsontext"
)

// Stored keys have the fingerprint_version 1. Any change to what this file or package idemhttp makes of a
// request needs a new version, and must go on computing the old one for the keys that are stored.

// MaxJSONDepth is how deeply [NormalizeJSON] lets values nest.
const MaxJSONDepth = 32

// Fingerprint is a digest of what a request asks for.
type Fingerprint [sha256.Size]byte

// NewFingerprint returns the SHA-256 of parts, each preceded by its length so
// that no two lists share a digest.
func NewFingerprint(parts ...[]byte) Fingerprint {
	var (
		sum    Fingerprint
		length [8]byte
	)
	h := sha256.New()
	for _, part := range parts {
		binary.BigEndian.PutUint64(length[:], uint64(len(part)))
		h.Write(length[:])
		h.Write(part)
	}
	h.Sum(sum[:0])
	return sum
}

// NormalizeJSON returns the same bytes for every spelling of one JSON value,
// whatever its member order, white space, string escapes and number notation.
// Numbers never pass through a float, so every digit counts.
//
// It fails unless data is one value in valid Unicode, with no repeated member
// and at most [MaxJSONDepth] levels.
func NormalizeJSON(data []byte) ([]byte, error) {
	coders, _ := coderPool.Get().(*jsonCoders)
	defer coderPool.Put(coders)
	decoder, encoder := &coders.decoder, &coders.encoder
	out := bytes.NewBuffer(make([]byte, 0, min(len(data)+16, 4096)))
	decoder.Reset(bytes.NewBuffer(data))
	encoder.Reset(out, jsontext.AllowDuplicateNames(true)) // the decoder has checked them

	for first := true; first || decoder.StackDepth() > 0; first = false {
		token, err := decoder.ReadToken()
		switch {
		case errors.Is(err, io.EOF):
			return nil, errors.New("it is empty")
		case err != nil:
			return nil, err
		case decoder.StackDepth() > MaxJSONDepth:
			return nil, fmt.Errorf("it nests deeper than %d levels", MaxJSONDepth)
		case token.Kind() == '0':
			err = encoder.WriteValue(jsontext.Value(normalizeNumber(token.String())))
		default:
			err = encoder.WriteToken(token)
		}
		if err != nil {
			return nil, err
		}
	}
	end := decoder.InputOffset()
	if _, err := decoder.ReadToken(); !errors.Is(err, io.EOF) {
		return nil, fmt.Errorf("more follows the value that ends at byte %d", end)
	}
	value := jsontext.Value(out.Bytes())
	err := value.Format(jsontext.ReorderRawObjects(true), jsontext.AllowDuplicateNames(true))
	return value, err
}

type jsonCoders struct {
	decoder jsontext.Decoder
	encoder jsontext.Encoder
}

var coderPool = sync.Pool{New: func() any { return new(jsonCoders) }}

// normalizeNumber rewrites a JSON number as its significant digits and a power
// of ten: 250000.00 and 2.5e5 are both 25e4.
func normalizeNumber(number string) string {
	unsigned := strings.TrimPrefix(number, "-")
	sign := number[:len(number)-len(unsigned)]
	mantissa, exponent, scientific := strings.Cut(strings.ToLower(unsigned), "e")
	whole, fraction, _ := strings.Cut(mantissa, ".")
	digits := strings.TrimLeft(whole+fraction, "0")
	if digits == "" {
		return "0"
	}
	significant := strings.TrimRight(digits, "0")
	power := int64(len(digits) - len(significant) - len(fraction))
	if scientific {
		written, err := strconv.ParseInt(exponent, 10, 62)
		if err != nil {
			return number // an exponent of 19 digits is not a real quantity; compare it as it is spelled
		}
		power += written
	}
	return sign + significant + "e" + strconv.FormatInt(power, 10)
}
