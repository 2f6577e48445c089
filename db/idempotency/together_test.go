package idempotency_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/sekali/sekali/db/idempotency"
	"github.com/sekali/sekali/db/keydb"
	. "github.com/sekali/sekali/internal/testkit/pgtest"
)

const (
	insertEffect = "INSERT INTO effects VALUES ('first', 7) RETURNING n"
	selectEffect = "SELECT n FROM effects WHERE name = 'first'"
)

var errPlanted = errors.New("planted")

// queryEach makes each query in turn, and keeps the last result. The query "fail" returns an error, and sends nothing.
func queryEach(ctx context.Context, db keydb.DBTX, queries []string, result *int) error {
	for _, sql := range queries {
		if sql == "fail" {
			return errPlanted
		} else if err := db.QueryRow(ctx, sql).Scan(result); err != nil {
			return err
		}
	}
	return nil
}

func TestTogetherRunsBothSidesInOrderOrReportsWhichFailed(t *testing.T) {
	w := newTeam(t)
	engine := w.engineOf(1, idempotency.Config{}) // so a connection that is lost to the pool stops the next case
	for name, c := range map[string]struct {
		first, second []string
		want          string // the two results, or a part of the error
	}{
		"both succeed":              {[]string{insertEffect}, []string{selectEffect}, "7 7"},
		"second makes no query":     {[]string{insertEffect}, nil, "7 0"},
		"first's query fails":       {[]string{"SELECT 1 / 0"}, []string{insertEffect}, "division by zero"},
		"first finds no row":        {[]string{selectEffect}, []string{insertEffect}, "no rows"},
		"first fails early":         {[]string{"fail"}, []string{insertEffect}, "planted"},
		"first makes no query":      {nil, []string{insertEffect}, "exactly one query"},
		"first makes two":           {[]string{insertEffect, selectEffect}, []string{selectEffect}, "exactly one query"},
		"second's query fails":      {[]string{insertEffect}, []string{"SELECT 1 / 0"}, "division by zero"},
		"second's query is not SQL": {[]string{insertEffect}, []string{"nonsense"}, "syntax error"},
		"second fails early":        {[]string{insertEffect}, []string{"fail"}, "planted"},
		"both fail":                 {[]string{insertEffect, "fail"}, []string{"SELECT 1 / 0"}, "planted"},
	} {
		var first, second int
		err := engine.Transact(t.Context(), "acme", func(ctx context.Context, tx *idempotency.Tx) error {
			return tx.Together(ctx,
				func(db keydb.DBTX) error { return queryEach(ctx, db, c.first, &first) },
				func() error { return queryEach(ctx, tx, c.second, &second) })
		})
		got, wantEffects := fmt.Sprint(first, second), 7
		if err != nil {
			got, wantEffects = err.Error(), 0
		}
		if !strings.Contains(got, c.want) {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
		Equal(t, name+": effects", w.effects("first"), wantEffects)
		w.Exec("DELETE FROM effects")
	}
}

func TestQueryThatTogetherDidNotSendIsNotSentLater(t *testing.T) {
	w := newTeam(t)
	Must(t, w.engine(idempotency.Config{}).Transact(t.Context(), "acme", func(ctx context.Context, tx *idempotency.Tx) error {
		wantError(t, tx.Together(ctx,
			func(db keydb.DBTX) error { return db.QueryRow(ctx, insertEffect).Scan(new(int)) },
			func() error { return errPlanted }), errPlanted)
		return bump(ctx, tx, "afterwards")
	}))
	Equal(t, "effects", fmt.Sprint(w.effects("first"), w.effects("afterwards")), "0 1")
}
