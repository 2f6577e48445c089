package main

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/sekali/sekali/db/idempotency/idemtest"

	"example.com/premiums/internal/testdb"
)

// TestMain lets the test binary be started as the service.
func TestMain(m *testing.M) {
	if os.Getenv("RUN_TRIPS_SERVICE") != "" {
		main()
	}
	os.Exit(m.Run())
}

// fakeSupplier makes one booking for each key. It hands the first call to one path over to the test.
type fakeSupplier struct {
	pauseAt string
	paused  chan struct{} // is closed when that call arrives
	proceed chan bool     // says whether to serve it or drop it

	mu       sync.Mutex
	pause    sync.Once
	calls    []string          // the path of each call that was served
	bookings map[string]string // by key
}

func (s *fakeSupplier) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	serve := true
	if r.URL.Path == s.pauseAt {
		s.pause.Do(func() { close(s.paused); serve = <-s.proceed })
	}
	if !serve {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	key := r.Header.Get("Idempotency-Key")
	if s.calls = append(s.calls, r.URL.Path); s.bookings[key] == "" {
		s.bookings[key] = fmt.Sprint(r.URL.Path, "/", len(s.bookings)+1)
	}
	_, _ = io.WriteString(w, s.bookings[key])
}

// start runs the service in a child process. kill sends it SIGKILL, and waits until it has gone.
func start(t *testing.T, db *testdb.DB, supplierURL string) (url string, kill func()) {
	child := exec.Command(os.Args[0])
	child.Env = append(os.Environ(), "RUN_TRIPS_SERVICE=1", "ADDR=127.0.0.1:0", "DATABASE_URL="+db.URL, "SUPPLIER_URL="+supplierURL)
	child.Stderr = os.Stderr
	stdout, err := child.StdoutPipe()
	testdb.Must(t, err)
	testdb.Must(t, child.Start())
	kill = sync.OnceFunc(func() {
		testdb.Must(t, child.Process.Kill())
		testdb.Equal(t, "the service's end", fmt.Sprint(child.Wait()), "signal: killed")
	})
	t.Cleanup(kill)
	_, err = fmt.Fscanln(stdout, &url)
	testdb.Must(t, err)
	return url, kill
}

// book always sends the same request, and returns the answer or the error.
func book(url string) string {
	req, _ := http.NewRequest(http.MethodPost, url+"/trips", nil)
	req.Header.Set("Idempotency-Key", "bali")
	res, err := http.DefaultClient.Do(req)
	if err != nil {
		return err.Error()
	}
	defer res.Body.Close()
	body, _ := io.ReadAll(res.Body)
	return fmt.Sprint(res.StatusCode, " ", string(body))
}

func TestEachEffectHappensOnceWhereverTheProcessIsKilled(t *testing.T) {
	paths := []string{"/flights", "/hotels", "/charges"}
	const finished = "SELECT count(*) = 1 FROM idempotency.keys WHERE response_status = 201"
	for step, path := range paths {
		for _, moment := range []string{"before", "after"} {
			t.Run(fmt.Sprintf("%s step %d commits", moment, step+1), func(t *testing.T) {
				db := testdb.New(t)
				s := &fakeSupplier{paused: make(chan struct{}), proceed: make(chan bool, 1), bookings: map[string]string{}}
				committed, wantCalls := step+1, paths
				if moment == "before" {
					s.pauseAt = path
					committed, wantCalls = step, slices.Insert(slices.Clone(paths), step, path)
				} else if committed < len(paths) {
					s.pauseAt = paths[committed]
				}
				server := httptest.NewServer(s)
				defer server.Close()
				defer close(s.proceed)
				url, kill := start(t, db, server.URL)
				go book(url) // the client never learns its outcome

				switch {
				case moment == "before": // the effect happens, and a lock stops the transaction that saves it
					<-s.paused
					lock, err := db.Pool.Begin(t.Context())
					testdb.Must(t, err)
					_, err = lock.Exec(t.Context(), "SELECT FROM trips FOR UPDATE")
					testdb.Must(t, err)
					s.proceed <- true
					db.Await("SELECT count(*) > 0 FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'")
					kill()
					testdb.Must(t, lock.Rollback(t.Context()))
				case s.pauseAt != "": // the next step's call is lost on its way
					<-s.paused
					kill()
					s.proceed <- false
				default:
					db.Await(finished)
					kill()
				}
				db.Exec("UPDATE idempotency.keys SET lease_until = now() WHERE lease_until IS NOT NULL")
				testdb.Equal(t, "committed steps", db.Text("SELECT num_nonnulls(flight, hotel, charge) FROM trips"), fmt.Sprint(committed))

				url, _ = start(t, db, server.URL)
				if moment == "after" {
					db.Await(finished) // Recover needs no client
				}
				testdb.Equal(t, "the retry", book(url), "201 /flights/1 /hotels/2 /charges/3")
				testdb.Equal(t, "trips", db.Text("SELECT count(*) FROM trips"), "1")
				s.mu.Lock()
				defer s.mu.Unlock()
				testdb.Equal(t, "keys, each with one booking", len(s.bookings), 3)
				testdb.Equal(t, "calls", strings.Join(s.calls, " "), strings.Join(wantCalls, " "))
			})
		}
	}
}

func TestTripsPassEveryCheck(t *testing.T) {
	db := testdb.New(t)
	confirming := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, r.Header.Get("Idempotency-Key")) }))
	defer confirming.Close()
	service, err := newService(t.Context(), db.URL, supplier(confirming.URL))
	testdb.Must(t, err)
	idemtest.Check(t, db.DB, service, idemtest.Endpoint{Path: "/trips", Body: "{}", ChangedBody: `{"nights": 2}`, Count: "SELECT count(*) FROM trips"})
}
