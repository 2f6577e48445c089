package main

import (
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"fmt"
	"io"
	mathrand "math/rand/v2"
	"net/http"
	"net/http/httptest"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	_ "github.com/jackc/pgx/v5/stdlib"

	"github.com/sekali/sekali/db/idempotency"
	"github.com/sekali/sekali/db/idempotency/idemhttp"
	"github.com/sekali/sekali/db/idempotency/idemsql"
	"github.com/sekali/sekali/internal/pace"
)

// createPremiums makes the table of an adopter's own service, which takes insurance premiums. The table has no
// constraint, so only the key keeps a premium from being paid twice.
const createPremiums = `
	CREATE TABLE public.premiums (id text, tenant text, kind text, request jsonb);
	GRANT INSERT ON public.premiums TO ` + runRole

// premiumsEndpoint names the keys of both routes, so that one key can go through both.
const premiumsEndpoint = "POST /premiums"

// stallFor outlasts the engine's default Timeout, after which PostgreSQL ends an idle transaction.
const stallFor = 11 * time.Second

// stallPremium stalls the next idemsql handler, which has claimed its key and made its effect.
func stallPremium(ctx context.Context, in *instance, d time.Duration) error {
	select {
	case in.premiums.stall <- struct{}{}:
		pace.Sleep(ctx, stallFor)
		return nil
	case <-time.After(d):
		return errMissed
	}
}

// servePremiums starts the adopter's service, and returns its URL. One route calls the SQL functions, and the other uses idemsql.
func (r *rig) servePremiums(databaseURL string, stall <-chan struct{}) (string, error) {
	db, err := sql.Open("pgx", databaseURL)
	if err != nil {
		return "", err
	}
	db.SetMaxOpenConns(8)
	db.SetMaxIdleConns(8)
	engine, err := idemsql.New(db, idempotency.Config{})
	if err != nil {
		return "", err
	}
	guard, err := idemhttp.New(engine, idemhttp.Config{
		Scope:    func(req *http.Request) string { return req.PathValue("tenant") },
		Endpoint: func(*http.Request) string { return premiumsEndpoint },
	})
	if err != nil {
		return "", err
	}

	mux := http.NewServeMux()
	mux.Handle("POST /{tenant}/idemsql-premiums", guard.Wrap(func(w http.ResponseWriter, req *http.Request, tx *sql.Tx) error {
		request, err := io.ReadAll(req.Body)
		if err != nil {
			return err
		}
		status, body, err := payPremium(req.Context(), tx, req.PathValue("tenant"), "idemsql_premium", string(request))
		if err != nil {
			return err
		}
		select {
		case <-stall:
			time.Sleep(stallFor) // it ignores its context, and then reports success
		default:
		}
		w.WriteHeader(status)
		_, err = io.WriteString(w, body)
		return err
	}))
	mux.HandleFunc("POST /{tenant}/sql-premiums", func(w http.ResponseWriter, req *http.Request) {
		err := claimAndFinish(w, req, db)
		if _, refused := errors.AsType[*pgconn.PgError](err); refused && !idempotency.IsUnavailable(err) {
			http.Error(w, err.Error(), http.StatusInternalServerError)
		} else if err != nil {
			http.Error(w, `{"code":"UNAVAILABLE"}`, http.StatusServiceUnavailable)
		}
	})
	server := httptest.NewServer(mux)
	r.undos = append(r.undos, func() { server.Close(); _ = db.Close() })
	return server.URL, nil
}

// claimAndFinish follows "One request" in docs/protocol.md. It writes nothing if it returns an error.
func claimAndFinish(w http.ResponseWriter, req *http.Request, db *sql.DB) error {
	ctx, tenant, key := req.Context(), req.PathValue("tenant"), req.Header.Get("Idempotency-Key")
	request, err := io.ReadAll(req.Body)
	if err != nil {
		return err
	}
	tx, err := db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }() // after a commit there is nothing to roll back

	var (
		verdict, body string
		status        int
	)
	err = tx.QueryRowContext(ctx, "SELECT verdict, coalesce(status, 0), coalesce(body, '') FROM idempotency.claim($1, $2, $3, $4)",
		tenant, premiumsEndpoint, key, string(request)).Scan(&verdict, &status, &body)
	if err != nil {
		return err
	}
	switch verdict {
	case "won":
		if status, body, err = payPremium(ctx, tx, tenant, "sql_premium", string(request)); err != nil {
			return err
		}
		if _, err := tx.ExecContext(ctx, "SELECT idempotency.finish($1, $2, $3, $4, $5)", tenant, premiumsEndpoint, key, status, body); err != nil {
			return err
		}
		if err := tx.Commit(); err != nil {
			return err
		}
	case "replay":
		w.Header().Set("Idempotent-Replayed", "true")
	case "mismatch":
		status, body = http.StatusUnprocessableEntity, `{"code":"IDEMPOTENCY_KEY_REUSED"}`
	default: // no client cancels a premium's key, and none makes an outside call
		status, body = http.StatusInternalServerError, "the verdict was "+verdict
	}
	w.WriteHeader(status)
	_, _ = io.WriteString(w, body) // the client may have left
	return nil
}

// payPremium is the effect. Its id and its refusals are random, so a request that runs again gets another answer.
func payPremium(ctx context.Context, tx *sql.Tx, tenant, kind, request string) (status int, body string, err error) {
	if mathrand.IntN(10) == 0 {
		return http.StatusUnprocessableEntity, `{"code":"POLICY_LAPSED"}`, nil
	}
	id := rand.Text()
	_, err = tx.ExecContext(ctx, "INSERT INTO public.premiums (id, tenant, kind, request) VALUES ($1, $2, $3, $4)", id, tenant, kind, request)
	return http.StatusCreated, fmt.Sprintf(`{"id":%q}`, id), err
}
