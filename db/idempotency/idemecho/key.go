package idemecho

import (
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/dunglas/httpsfv"
)

// key returns the request's key, or "" if it needs none.
func (g *Guard) key(r *http.Request) (string, error) {
	if r.Method != http.MethodPost && r.Method != http.MethodPatch {
		return "", nil
	}
	values := r.Header.Values(HeaderKey)
	switch {
	case len(values) == 0 && g.config.KeyOptional:
		return "", nil
	case len(values) > 1:
		return "", invalidKey("it was sent more than once")
	}
	key, err := ParseKey(r.Header.Get(HeaderKey))
	switch {
	case err != nil:
		return "", invalidKey(err.Error())
	case key == "": // even where it is optional: a blank key is a client that believes it is protected
		return "", fail(http.StatusBadRequest, "IDEMPOTENCY_KEY_MISSING",
			"This request needs an Idempotency-Key header: a unique value, such as a UUID, that its retries repeat.")
	case len(key) < g.config.MinKeyLength || len(key) > g.config.MaxKeyLength:
		return "", invalidKey(fmt.Sprintf("it has %d characters, and must have %d to %d", len(key), g.config.MinKeyLength, g.config.MaxKeyLength))
	}
	return key, nil
}

func invalidKey(why string) error {
	return fail(http.StatusBadRequest, "IDEMPOTENCY_KEY_INVALID", "The Idempotency-Key header is not valid: "+why+".")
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
