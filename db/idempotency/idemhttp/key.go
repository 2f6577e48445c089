package idemhttp

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/dunglas/httpsfv"

	"github.com/sekali/sekali/db/idempotency"
)

// readKey fills in the request's key, if it needs one, and when it was first sent. It fails if there is
// no key to look up. Other faults go in req.Invalid, so that a stored answer is still replayed.
func (g *GuardOf[Tx]) readKey(r *http.Request, req *idempotency.Request) (err error) {
	values := r.Header.Values(HeaderKey)
	switch r.Method {
	case http.MethodPost, http.MethodPatch:
		if len(values) == 0 && g.config.KeyOptional {
			return nil
		}
	case http.MethodPut, http.MethodDelete:
		if len(values) == 0 {
			return nil
		}
	default:
		return nil
	}

	req.Key, err = ParseKey(r.Header.Get(HeaderKey))
	switch length := len(req.Key); {
	case len(values) > 1:
		return invalidKey("it was sent more than once")
	case err != nil:
		return invalidKey(err.Error())
	case strings.TrimSpace(req.Key) == "": // even where it is optional: a blank key is a client that believes it is protected
		return errKeyMissing
	case length < g.config.MinKeyLength || length > g.config.MaxKeyLength:
		req.Invalid = invalidKey(fmt.Sprintf("it has %d characters, and must have %d to %d", length, g.config.MinKeyLength, g.config.MaxKeyLength))
		if length > idempotency.MaxKeyLength {
			return req.Invalid
		}
	case isRepeated(req.Key):
		req.Invalid = invalidKey("it is one key repeated with commas, which is how a proxy joins a header that was sent twice; send it once")
	default:
		req.FirstSent, req.Invalid = firstSent(r.Header.Get(HeaderFirstSent))
	}
	return nil
}

var errKeyMissing = NewError(http.StatusBadRequest, "IDEMPOTENCY_KEY_MISSING",
	"This request needs an Idempotency-Key header: a unique value, such as a UUID, that its retries repeat.")

// chooseKey returns the key that [Config.Key] finds, for a method that may have one.
func (g *GuardOf[Tx]) chooseKey(r *http.Request, body []byte) (string, error) {
	needsKey := r.Method == http.MethodPost || r.Method == http.MethodPatch
	if !needsKey && r.Method != http.MethodPut && r.Method != http.MethodDelete {
		return "", nil
	}
	switch key, err := g.config.Key(r, body); {
	case err != nil:
		return "", badRequest(err)
	case key == "" && (g.config.KeyOptional || !needsKey):
		return "", nil
	case strings.TrimSpace(key) == "":
		return "", NewError(http.StatusBadRequest, "IDEMPOTENCY_KEY_MISSING", "This request lacks the id by which this route knows its retries. Send it with its id.")
	case len(key) < g.config.MinKeyLength || len(key) > g.config.MaxKeyLength || !utf8.ValidString(key) || strings.ContainsRune(key, 0):
		return "", NewError(http.StatusBadRequest, "IDEMPOTENCY_KEY_INVALID", fmt.Sprintf(
			"The id by which this route knows its retries must be %d to %d bytes of UTF-8, with no NUL.", g.config.MinKeyLength, g.config.MaxKeyLength))
	default:
		return key, nil
	}
}

func invalidKey(why string) error {
	return NewError(http.StatusBadRequest, "IDEMPOTENCY_KEY_INVALID", "The Idempotency-Key header is not valid: "+why+".")
}

// isRepeated reports whether key is some shorter key, which may have commas of its own, two or more times.
func isRepeated(key string) bool {
	parts := strings.Split(key, ",")
	for i := range parts {
		parts[i] = strings.TrimSpace(parts[i])
	}
	for n := 1; n <= len(parts)/2; n++ {
		if len(parts)%n == 0 && slices.Equal(parts[n:], parts[:len(parts)-n]) {
			return true
		}
	}
	return false
}

// firstSent reads the header of OASIS Repeatable Requests 1.0. Without it the time is zero.
func firstSent(value string) (time.Time, error) {
	if value == "" {
		return time.Time{}, nil
	}
	sent, err := http.ParseTime(value)
	if err != nil {
		return time.Time{}, &Error{Problem: invalidFirstSent("is not an HTTP date")}
	}
	return sent.Add(time.Nanosecond), nil // which keeps the year 1 from meaning no header
}

func invalidFirstSent(why string) Problem {
	return NewProblem(http.StatusBadRequest, "INVALID_REQUEST", fmt.Sprintf(
		"The %s header %s. Send the time of the first attempt; the time now is %s.", HeaderFirstSent, why, time.Now().UTC().Format(http.TimeFormat)))
}

// ParseKey returns the key in a value of the Idempotency-Key header, which may be
// bare or the quoted string of the IETF draft. A blank value gives "".
func ParseKey(value string) (string, error) {
	key := strings.Trim(value, " \t")
	if strings.ContainsFunc(key, func(r rune) bool { return r < ' ' || r > '~' }) {
		return "", errors.New("it must be printable ASCII")
	}
	if !strings.HasPrefix(key, `"`) {
		return key, nil
	}
	item, err := httpsfv.UnmarshalItem([]string{key})
	quoted, ok := item.Value.(string)
	if err != nil || !ok {
		return "", errors.New("it starts with a quote and is not one quoted string")
	}
	return strings.Trim(quoted, " "), nil
}
