package apitest

import (
	"cmp"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Response is an answer. Its checks fail the test, and return it for the next.
type Response struct {
	Status int
	Header http.Header
	Body   string

	t testing.TB
}

// Field returns the text of the value at a path such as "data.0.id", or "" if there is none.
func (r Response) Field(path string) string {
	value := jsontext.Value(r.Body)
	for step := range strings.SplitSeq(path, ".") {
		var object map[string]jsontext.Value
		var array []jsontext.Value
		if i, err := strconv.Atoi(step); err == nil && json.Unmarshal(value, &array) == nil && i < len(array) {
			value = array[i]
		} else {
			_ = json.Unmarshal(value, &object) // anything else has no members
			value = object[step]
		}
	}
	if text, err := jsontext.AppendUnquote(nil, value); err == nil {
		return string(text)
	}
	return string(value)
}

// Column returns one field of each element of an array.
func (r Response) Column(array, field string) (values []string) {
	var elements []jsontext.Value
	_ = json.Unmarshal([]byte(r.Field(array)), &elements) // anything else has none
	for _, element := range elements {
		values = append(values, Response{Body: string(element)}.Field(field))
	}
	return values
}

// ID returns the resource's id.
func (r Response) ID() string { return r.Field("id") }

// Replayed reports whether the answer is marked as a replay.
func (r Response) Replayed() bool { return r.Header.Get("Idempotent-Replayed") == "true" }

// Is checks the status.
func (r Response) Is(status int) Response {
	r.t.Helper()
	if r.Status != status {
		r.t.Errorf("got %d %s, want %d", r.Status, r.Body, status)
	}
	return r
}

// Has checks one field.
func (r Response) Has(path, want string) Response {
	r.t.Helper()
	if got := r.Field(path); got != want {
		r.t.Errorf("%s is %q, want %q, in %d %s", path, got, want, r.Status, r.Body)
	}
	return r
}

// Fails checks that the answer is a problem, with the retry advice that its status calls for.
func (r Response) Fails(status int, code string) Response {
	r.t.Helper()
	wait := status == http.StatusConflict || status == http.StatusServiceUnavailable
	if (r.Header.Get("Retry-After") != "") != wait {
		r.t.Errorf("Retry-After is %q on a %d", r.Header.Get("Retry-After"), r.Status)
	}
	return r.Is(status).Has("code", code).Has("retryable", strconv.FormatBool(wait || status == http.StatusInternalServerError))
}

// IsFirst checks that the answer is stored, and is not a replay.
func (r Response) IsFirst() Response {
	r.t.Helper()
	if r.Replayed() || r.Header.Get("Idempotency-Expires") == "" {
		r.t.Errorf("want a first, stored answer; got %d %v", r.Status, r.Header)
	}
	return r
}

// Replays checks that the answer is a replay of first, byte for byte.
func (r Response) Replays(first Response) Response {
	r.t.Helper()
	if r.Status != first.Status || r.Body != first.Body || !r.Replayed() {
		r.t.Errorf("got %d %s (replayed: %t), want a replay of %d %s", r.Status, r.Body, r.Replayed(), first.Status, first.Body)
	}
	for _, name := range []string{"Content-Type", "Location", "Idempotency-Expires"} {
		if r.Header.Get(name) != first.Header.Get(name) {
			r.t.Errorf("the replay's %s is %q, and the first's %q", name, r.Header.Get(name), first.Header.Get(name))
		}
	}
	original := cmp.Or(first.Header.Get("Original-Request-Id"), first.Header.Get("X-Request-Id"))
	if r.Header.Get("Original-Request-Id") != original || (original != "" && r.Header.Get("X-Request-Id") == original) {
		r.t.Errorf("the replay has the headers %v, and the first request was %s", r.Header, original)
	}
	return r
}

// OneFirst checks that one of some answers is a first and the rest replay it, and returns that one.
func OneFirst(responses []Response) Response {
	at := max(0, slices.IndexFunc(responses, func(r Response) bool { return !r.Replayed() }))
	first := responses[at]
	first.t.Helper()
	for i, r := range responses {
		if i != at {
			r.Replays(first)
		}
	}
	return first.IsFirst()
}

// Statuses counts answers by status.
func Statuses(responses []Response) map[int]int {
	counts := map[int]int{}
	for _, r := range responses {
		counts[r.Status]++
	}
	return counts
}

// Rejects checks that the answer is a 400 whose first error is about a field.
func (r Response) Rejects(field string) Response {
	r.t.Helper()
	return r.Fails(http.StatusBadRequest, "INVALID_REQUEST").Has("errors.0.field", field)
}

// Blames checks that the answer is a refusal whose detail starts with a field.
func (r Response) Blames(field string) Response {
	r.t.Helper()
	if !strings.HasPrefix(r.Field("detail"), field+": ") {
		r.t.Errorf("%d %s does not blame %s", r.Status, r.Body, field)
	}
	return r
}

// Lists checks one field of each element of an array.
func (r Response) Lists(array, field string, want ...string) Response {
	r.t.Helper()
	if got := r.Column(array, field); !slices.Equal(got, want) {
		r.t.Errorf("each %s of %s: got %q, want %q", field, array, got, want)
	}
	return r
}
