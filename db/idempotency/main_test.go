package idempotency_test

import (
	"context"
	"errors"
	"os"
	"testing"

	"github.com/sekali/sekali/db/idempotency"
	. "github.com/sekali/sekali/internal/testkit/pgtest"
)

func TestMain(m *testing.M) { os.Exit(MainWithExamples(m)) }

// team is a database with the engine's tables and one of a team's own.
type team struct {
	*DB
	t *testing.T
}

func newTeam(t *testing.T) team {
	t.Parallel()
	db := NewWith(t, "CREATE TABLE effects (name text PRIMARY KEY, n integer NOT NULL); GRANT ALL ON effects TO PUBLIC")
	return team{db, t}
}

// engine returns an engine with a pool of its own, as another process would have.
func (w team) engine(config idempotency.Config) *idempotency.Engine { return w.engineOf(4, config) }

func (w team) engineOf(connections int32, config idempotency.Config) *idempotency.Engine {
	e, err := idempotency.New(w.Open(w.Role("run"), connections), config)
	Must(w.t, err)
	return e
}

func (w team) effects(name string) int {
	return Value[int](w.DB, "SELECT coalesce(sum(n), 0) FROM effects WHERE name = $1", name)
}

func request(key string) idempotency.Request {
	return idempotency.Request{Scope: "acme", Endpoint: "job", Key: key}
}

func bump(ctx context.Context, tx *idempotency.Tx, name string) error {
	_, err := tx.Exec(ctx, "INSERT INTO effects VALUES ($1, 1) ON CONFLICT (name) DO UPDATE SET n = effects.n + 1", name)
	return err
}

// effect is a handler that counts one effect and answers status.
func effect(name string, status int) idempotency.Handler {
	return func(ctx context.Context, tx *idempotency.Tx) (idempotency.Answer, error) {
		return idempotency.Answer{Status: status, Body: []byte(name)}, bump(ctx, tx, name)
	}
}

type outcome struct {
	idempotency.Result
	err error
}

func outcomeOf(result idempotency.Result, err error) outcome { return outcome{result, err} }

func wantError(t *testing.T, err, want error) {
	t.Helper()
	if !errors.Is(err, want) {
		t.Errorf("got the error %v, want %v", err, want)
	}
}
