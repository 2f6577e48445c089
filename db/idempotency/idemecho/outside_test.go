package idemecho_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/labstack/echo/v4"

	"github.com/sekali/sekali/db/idempotency"
	"github.com/sekali/sekali/db/idempotency/idemecho"
	. "github.com/sekali/sekali/internal/testkit/pgtest"
)

type parcel struct{ User, City string }

// courier is another service. It is down until it is told otherwise, and has no label for Atlantis.
type courier struct {
	mu   sync.Mutex
	isUp bool
	keys []string
}

func (c *courier) buy(_ context.Context, key string, p parcel) (string, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch c.keys = append(c.keys, key); {
	case !c.isUp:
		return "", errors.New("the courier is down")
	case p.City == "Atlantis":
		return "", echo.NewHTTPError(http.StatusUnprocessableEntity, "We do not go there.")
	}
	return p.User + " to " + p.City, nil
}

// serveLabels gives a a new instance, which runs until stop is called.
func serveLabels(t *testing.T, a *app, c *courier) (stop func()) {
	engine, err := idempotency.New(a.PoolAs("run"), idempotency.Config{Wait: idempotency.NoWait})
	Must(t, err)
	guard, err := idemecho.New(engine, idemecho.Config{Scope: func(echo.Context) string { return "shop" }})
	Must(t, err)
	ctx, stop := context.WithCancel(t.Context())
	a.echo = echo.New()
	Must(t, idemecho.HandleOutside(ctx, a.echo.Group("/v1"), guard, "/labels", idemecho.Outside[parcel, string]{
		Accept: func(c echo.Context, _ *idempotency.Tx, p *parcel) error {
			if p.User = c.Request().Header.Get("User"); p.City == "" {
				return echo.NewHTTPError(http.StatusBadRequest, "Send a city.")
			}
			return nil
		},
		Call: c.buy,
		Settle: func(ctx context.Context, tx *idempotency.Tx, _ parcel, _ string) error {
			_, err := tx.Exec(ctx, "INSERT INTO effects VALUES (1)")
			return err
		},
	}))
	return stop
}

func (a *app) buyLabel(key, body string) string {
	res := a.send(http.MethodPost, "/v1/labels", body, "Idempotency-Key", key)
	return summary(res) + " " + strings.TrimSpace(res.Body.String())
}

func TestOutsideCallIsFinishedByAnotherInstanceThoughItsClientNeverReturns(t *testing.T) {
	a, c := newApp(t, idemecho.Config{}), &courier{}
	stop := serveLabels(t, a, c)
	Equal(t, "while the courier is down", a.buyLabel("k", `{"City":"Bogor"}`), `202 {"status":"processing"}`)
	stop()

	c.mu.Lock()
	c.isUp = true
	c.mu.Unlock()
	defer serveLabels(t, a, c)()
	Eventually(t, "recovery", func() bool { return a.Count("effects") > 0 })
	Equal(t, "the retry", a.buyLabel("k", `{"City":"Bogor"}`), `201 replayed "ana to Bogor"`)
	Equal(t, "effects, and keys of the route", fmt.Sprint(a.Count("effects"), a.Count("idempotency.keys WHERE endpoint = 'POST /v1/labels'")), "1 1")
	c.mu.Lock()
	defer c.mu.Unlock()
	Equal(t, "several calls had one key", len(c.keys) > 1 && len(slices.Compact(c.keys)) == 1, true)
}

func TestOutsideCallStoresARefusalAndNotAComplaint(t *testing.T) {
	a, c := newApp(t, idemecho.Config{}), &courier{isUp: true}
	defer serveLabels(t, a, c)()
	for _, step := range [][3]string{
		{"a", `{"City":7}`, "400 "}, {"a", `{}`, "400 "}, {"a", `{"City":"Depok"}`, `201 "ana to Depok"`}, {"a", `{"City":"Bogor"}`, "422 {"},
		{"b", `{"City":"Atlantis"}`, "422 {"}, {"b", `{"City":"Atlantis"}`, "422 replayed"},
	} {
		if got := a.buyLabel(step[0], step[1]); !strings.HasPrefix(got, step[2]) {
			t.Errorf("%s: got %s", step, got)
		}
	}
	Equal(t, "calls and effects", fmt.Sprint(len(c.keys), a.Count("effects")), "2 1")
}
