package main

import (
	"cmp"
	"io"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	webhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/sekali/sekali/internal/dev/sandbox"
	"github.com/sekali/sekali/internal/server"
	. "github.com/sekali/sekali/internal/testkit/apitest"
	. "github.com/sekali/sekali/internal/testkit/pgtest"
)

// exchange is a request that an earlier release was sent, and its answer.
type exchange struct {
	APIKey      string      `json:"api_key"`
	Host        string      `json:"host"`
	Method      string      `json:"method"`
	Path        string      `json:"path"`
	Key         string      `json:"key"`
	ContentType string      `json:"content_type"` // of the request, if it is not JSON
	Request     string      `json:"request"`
	Status      int         `json:"status"`
	Header      http.Header `json:"header"`
	Body        string      `json:"body"`
}

func (e exchange) send(c Client) Response {
	req := c.As(e.APIKey).Request(e.Method, e.Path, e.Key, e.Request)
	req.Host = e.Host
	req.Header.Set("Content-Type", cmp.Or(e.ContentType, "application/json"))
	return c.Send(req)
}

func (e exchange) answer() Response {
	return Response{Status: e.Status, Header: e.Header.Clone(), Body: e.Body}
}

// record is what an earlier release stored and answered. The README beside each one says how it was made.
type record struct {
	DumpedAt          time.Time         `json:"dumped_at"`
	APIKeyInGrace     string            `json:"api_key_in_grace"`
	APIKeyRevoked     string            `json:"api_key_revoked"`
	WebhookSecret     string            `json:"webhook_secret"`
	Undelivered       []string          `json:"undelivered"` // the events that the operator's endpoint has yet to get
	HeldBack          []string          `json:"held_back"`   // the events that wait for a disabled endpoint
	OpenDiscrepancies []string          `json:"open_discrepancies"`
	Reviews           map[string]string `json:"reviews"` // each operator's reason, by payment
	Stored            []exchange        `json:"stored"`
	Reads             []exchange        `json:"reads"`
	Ranges            []struct {
		exchange
		IDs []string `json:"ids"`
	} `json:"ranges"` // the lists of some ranges of time
	Unsettled []struct {
		exchange
		ID                string   `json:"id"`
		Accepted          bool     `json:"accepted"` // its client has had no final answer
		Operator          []string `json:"operator"` // the command that it needs, if any
		Becomes           string   `json:"becomes"`
		ProviderReference string   `json:"provider_reference"`
		Moves             int      `json:"moves"`
	} `json:"unsettled"`
	Lost     exchange   `json:"lost"`      // a payment that was made after the dump
	Library  []exchange `json:"library"`   // the requests that another program's guards answered
	HotelKey string     `json:"hotel_key"` // the Attempt.Key of the step at which that program stopped
}

// oldRelease is the data of an earlier release, and what the current one makes of it.
type oldRelease struct {
	record
	world    *World
	provider *Sandbox
	api      *Instance

	t   *testing.T
	dir string
	// shift is added to every time in the data. By default it is the time since the dump.
	shift       time.Duration
	receiver    receiver
	receiverURL string
	// resumeProvider lets the provider answer.
	resumeProvider func()
}

func openRelease(t *testing.T, commit string) *oldRelease {
	t.Parallel()
	r := &oldRelease{t: t, dir: filepath.Join("testdata", commit)}
	Must(t, json.Unmarshal([]byte(r.file("record.json")), &r.record, json.RejectUnknownMembers(true)))
	r.shift = time.Since(r.DumpedAt).Truncate(time.Second)
	listening := httptest.NewServer(&r.receiver)
	t.Cleanup(listening.Close)
	r.receiverURL = listening.URL
	return r
}

func (r *oldRelease) file(name string) string {
	text, err := os.ReadFile(filepath.Join(r.dir, name))
	Must(r.t, err)
	return string(text)
}

var dateAndTime = regexp.MustCompile(`\d{4}-\d\d-\d\d[ T]\d\d:\d\d:\d\d`)

// adapt shifts every time in some SQL, JSON or URL, and points its webhooks at the receiver. The
// stored answers are in hexadecimal in the dump, so they keep their bytes.
func (r *oldRelease) adapt(text string) string {
	text = strings.ReplaceAll(text, "http://receiver.invalid", r.receiverURL)
	return dateAndTime.ReplaceAllStringFunc(text, func(match string) string {
		layout := time.DateOnly + match[len(time.DateOnly):][:1] + time.TimeOnly
		at, err := time.Parse(layout, match)
		Must(r.t, err)
		return at.Add(r.shift).Format(layout)
	})
}

// migrate restores the dump, and migrates it.
func (r *oldRelease) migrate() {
	db := Restore(r.t, r.adapt(r.file("dump.sql")))
	expect(r.t, db.Role("migrate"), "migrate up", "payments: version", "")
	db.Grant()
	r.world = WorldOn(r.t, db)
}

// serve starts an instance. Its provider does not answer until settle, so the rows stay as they were dumped.
func (r *oldRelease) serve() {
	journal := filepath.Join(r.t.TempDir(), "journal")
	Must(r.t, os.WriteFile(journal, []byte(r.adapt(r.file("journal.jsonl"))), 0o600))
	r.provider = r.world.StartSandbox(sandbox.Config{Journal: journal})
	resumed := make(chan struct{})
	r.resumeProvider = sync.OnceFunc(func() { close(resumed) })
	r.provider.Intercept(func(w http.ResponseWriter, _ *http.Request, serve func(http.ResponseWriter)) { <-resumed; serve(w) })
	r.api = r.world.Start(r.provider.Use, r.provider.UseForPayouts, func(s *server.Settings) {
		s.WebhookAllow = []netip.Prefix{netip.MustParsePrefix("127.0.0.1/32")}
		s.RetentionEvents += max(0, time.Since(r.DumpedAt)) // an event is swept by the time in its id, which cannot be shifted
	})
	r.t.Cleanup(r.resumeProvider)
}

// command runs one of the operator's commands, and checks that it succeeds and what it prints.
func (r *oldRelease) command(role, command, pattern string) {
	r.t.Helper()
	exits(r.t, 0, pattern, command, "DATABASE_URL="+r.world.Role(role),
		"SEKALI_PROVIDER=sandbox", "SEKALI_PAYOUT_PROVIDER=sandbox", "SEKALI_PROVIDER_URL="+r.provider.URL)
}

// stored returns the request that was answered under a key.
func (r *oldRelease) stored(key string) exchange {
	return r.Stored[slices.IndexFunc(r.Stored, func(e exchange) bool { return e.Key == key })]
}

// id returns the id of what was made under a key.
func (r *oldRelease) id(key string) string { return r.stored(key).answer().ID() }

// underNewKey sends the request that was answered under a key again, under another.
func (r *oldRelease) underNewKey(key string) Response {
	e := r.stored(key)
	e.Key = NewKey()
	return e.send(r.api.Client)
}

// replay sends each request again, and checks that it gets its first answer.
func (r *oldRelease) replay(c Client, exchanges []exchange) {
	for _, e := range exchanges {
		first := e.answer()
		expires, err := http.ParseTime(e.Header.Get("Idempotency-Expires"))
		Must(r.t, err)
		first.Header.Set("Idempotency-Expires", expires.Add(r.shift).Format(http.TimeFormat))
		Equal(r.t, "the ETag of "+e.Key, e.send(c).Replays(first).Header.Get("ETag"), first.Header.Get("ETag"))
	}
}

// readBack checks that the API, the console and the commands show what the old release showed.
func (r *oldRelease) readBack() {
	for _, e := range r.Reads {
		r.keeps(e.Path, jsontext.Value(r.api.As(e.APIKey).Get(r.adapt(e.Path)).Is(200).Body), jsontext.Value(r.adapt(e.Body)))
	}
	r.api.As(r.APIKeyInGrace).Get("/v1/accounts").Is(200)
	r.api.As(r.APIKeyRevoked).Get("/v1/accounts").Is(401)
	console := NewClient(r.t, r.api.AdminURL, AdminToken)
	for payment, reason := range r.Reviews {
		PageContains(r.t, console.Get("/?q="+payment).Body, reason)
	}
	open, _ := sekali(r.t, r.world.Role("run"), "discrepancy", "list")
	for _, reference := range r.OpenDiscrepancies {
		Equal(r.t, reference+" is open", strings.Contains(open, reference), true)
	}
	Equal(r.t, "the closed discrepancy is open", strings.Contains(open, "stranger-closed"), false)
}

func (r *oldRelease) listRanges() {
	for _, e := range r.Ranges {
		listed := r.api.As(e.APIKey).Get(r.adapt(e.Path)).Is(200).Column("data", "id")
		Equal(r.t, e.Path, strings.Join(listed, " "), strings.Join(e.IDs, " "))
	}
}

var entryTime = regexp.MustCompile(`/entries.*/created_at$`)

// keeps checks that got has every member of old, with its value. It may have more members.
func (r *oldRelease) keeps(where string, got, old jsontext.Value) {
	switch {
	case old.Kind() == '{' && got.Kind() == '{':
		var gotMembers, oldMembers map[string]jsontext.Value
		Must(r.t, json.Unmarshal(got, &gotMembers))
		Must(r.t, json.Unmarshal(old, &oldMembers))
		for name, value := range oldMembers {
			r.keeps(where+"/"+name, gotMembers[name], value)
		}
	case old.Kind() == '[' && got.Kind() == '[':
		var gotElements, oldElements []jsontext.Value
		Must(r.t, json.Unmarshal(got, &gotElements))
		Must(r.t, json.Unmarshal(old, &oldElements))
		Equal(r.t, "the length of "+where, len(gotElements), len(oldElements))
		for i := range min(len(gotElements), len(oldElements)) {
			r.keeps(where+"/"+strconv.Itoa(i), gotElements[i], oldElements[i])
		}
	case entryTime.MatchString(where): // a migration may repair times that run backwards, by under a second here
		var gotTime, oldTime time.Time
		Must(r.t, json.Unmarshal(got, &gotTime))
		Must(r.t, json.Unmarshal(old, &oldTime))
		Equal(r.t, where+" is within a second", gotTime.Sub(oldTime).Abs() < time.Second, true)
	default:
		Equal(r.t, where, string(got), string(old))
	}
}

// settle lets the provider answer, and checks that all that was unfinished ends as it should, with money moved once.
func (r *oldRelease) settle() {
	// The payer of a pending payment pays first, or its next poll would be a long wait.
	for _, u := range r.Unsettled {
		Eventually(r.t, "the payer of "+u.Key, func() bool { return u.Accepted || r.moves(u.ProviderReference) == u.Moves })
	}
	r.resumeProvider()
	for _, u := range r.Unsettled {
		if len(u.Operator) > 0 {
			_, failure := sekali(r.t, r.world.Role("run"), append(u.Operator, "--provider=sandbox", "--payout-provider=sandbox", "--provider-url="+r.provider.URL)...)
			Equal(r.t, "the error of the operator's command", failure, "")
		}
		Eventually(r.t, u.Key+" to be "+u.Becomes, func() bool {
			return r.api.As(u.APIKey).Get(path.Join(u.Path, u.ID)).Field("status") == u.Becomes
		})
		switch {
		case u.Accepted && u.Becomes == "succeeded":
			u.send(r.api.Client).Is(201).Has("id", u.ID)
		case u.Accepted:
			u.send(r.api.Client).Is(402)
		}
	}
	for _, u := range r.Unsettled {
		Equal(r.t, "movements at the provider for "+u.Key, r.moves(u.ProviderReference), u.Moves)
	}
	r.awaitDeliveries(r.WebhookSecret, r.Undelivered)
}

// moves counts the times that the provider has moved money under a reference.
func (r *oldRelease) moves(reference string) (count int) {
	for _, op := range slices.Concat(r.provider.Moved("charge"), r.provider.Moved("refund"), r.provider.Moved("payout")) {
		if op.Reference == reference {
			count++
		}
	}
	return count
}

// awaitDeliveries returns once each event has been delivered with the signature of a secret.
func (r *oldRelease) awaitDeliveries(secret string, events []string) {
	verifier, err := webhooks.NewWebhook(secret)
	Must(r.t, err)
	Equal(r.t, "there are events to deliver", len(events) > 0, true)
	for _, event := range events {
		Eventually(r.t, "the delivery of "+event, func() bool { return r.receiver.has(event, verifier) })
	}
}

// receiver is every webhook endpoint of the old release's tenants.
type receiver struct {
	mu         sync.Mutex
	deliveries []delivery
}

type delivery struct {
	header http.Header
	body   []byte
}

func (r *receiver) ServeHTTP(_ http.ResponseWriter, req *http.Request) {
	body, _ := io.ReadAll(req.Body) // a part of it fails its signature
	r.mu.Lock()
	defer r.mu.Unlock()
	r.deliveries = append(r.deliveries, delivery{req.Header, body})
}

func (r *receiver) has(event string, verifier *webhooks.Webhook) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.ContainsFunc(r.deliveries, func(d delivery) bool {
		return Response{Body: string(d.body)}.ID() == event && verifier.Verify(d.body, d.header) == nil
	})
}
