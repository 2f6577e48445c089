package idemtest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/sekali/sekali/db/idempotency/idemhttp"
	"github.com/sekali/sekali/db/idempotency/idemtest/internal/faultdb"
	"github.com/sekali/sekali/internal/check"
	"github.com/sekali/sekali/internal/tools/faultproxy"
	"github.com/sekali/sekali/schema"
)

// Endpoint describes a request that a handler accepts. Path and Count are required.
type Endpoint struct {
	// Method is POST by default.
	Method, Path string
	// Header is sent with each request. The Content-Type is JSON unless it has one.
	Header http.Header
	// KeyHeader is Idempotency-Key by default.
	KeyHeader string
	// Body must make one effect under each new key. ChangedBody is another valid request, without which that
	// check is skipped. {key} in either, or in Path, stands for the key.
	Body, ChangedBody string
	// Count is a query for how many effects there have been, such as "SELECT count(*) FROM premiums".
	Count string
}

// Check fails the test unless handler makes one effect for each key. It makes the checks of `sekali check`: a retry,
// many requests at once, a lost reply, a client that times out, a changed body, and a new key. It also loses the
// reply to a COMMIT, and fails a COMMIT so that the handler runs twice. handler must use db.URL.
func Check(t testing.TB, db *DB, handler http.Handler, endpoint Endpoint) {
	t.Helper()
	if !strings.HasPrefix(endpoint.Path, "/") || endpoint.Count == "" {
		t.Fatal(`idemtest: an Endpoint needs a Path, such as "/premiums", and a Count, such as "SELECT count(*) FROM premiums"`)
	}
	server := httptest.NewServer(handler)
	defer server.Close()
	header := http.Header{}
	for name, values := range endpoint.Header {
		header[http.CanonicalHeaderKey(name)] = values
	}
	var results []check.Result
	err := check.Run(t.Context(), check.Target{
		Method: cmp.Or(endpoint.Method, http.MethodPost), URL: server.URL + endpoint.Path, Header: header, KeyHeader: cmp.Or(endpoint.KeyHeader, idemhttp.HeaderKey),
		Body: endpoint.Body, ChangedBody: endpoint.ChangedBody, Patience: time.Minute, Faults: []check.Fault{db.lostCommit(), db.failedCommit()},
		Count: func(ctx context.Context) (count int64, err error) {
			if err := db.Pool.QueryRow(ctx, endpoint.Count).Scan(&count); err != nil {
				return 0, fmt.Errorf("the Endpoint's Count must select one whole number: %w", err)
			}
			return count, nil
		},
	}, func(r check.Result) { results = append(results, r) })
	for _, r := range results {
		if r.Cause != "" {
			t.Error("\n" + r.String())
		} else {
			t.Log("\n" + r.String())
		}
	}
	if err != nil {
		t.Fatal("idemtest:", err)
	}
}

func (db *DB) lostCommit() check.Fault {
	return check.Fault{
		Name: "A lost reply to COMMIT", Description: "one request whose commit succeeded, though its connection to the database was cut, and then its retries.",
		Cause: "The effect and the key commit apart. Make every write through the transaction that holds the key.",
		Arm: func(context.Context) (func() (bool, error), error) {
			db.proxy.DropReply(faultproxy.Commit)
			return func() (bool, error) { return db.proxy.Disarm(), nil }, nil
		},
	}
}

func (db *DB) failedCommit() check.Fault {
	return check.Fault{
		Name: "A handler that runs twice", Description: "one request whose first commit failed, so that its handler ran again, and then a retry.",
		Cause: "The handler makes its effect outside the transaction that holds the key, so a rollback does not undo it. " +
			"Make every write through that transaction, and not through the pool or an ORM's own handle.",
		Arm: func(ctx context.Context) (func() (bool, error), error) {
			_, err := db.Pool.Exec(ctx, schema.FailOneCommit)
			return func() (happened bool, err error) {
				q := faultdb.New(db.Pool)
				happened, err = q.Disarm(ctx)
				return happened, errors.Join(err, q.DropSchema(ctx))
			}, err
		},
	}
}
