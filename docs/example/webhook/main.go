// Command webhook handles each of a provider's events once, though the provider delivers it again with another timestamp.
package main

import (
	"bytes"
	"cmp"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"io"
	"log"
	"net/http"
	"os"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/sekali/sekali/db/idempotency"
	"github.com/sekali/sekali/db/idempotency/idemhttp"
	"github.com/sekali/sekali/db/migrator"
)

// event is what the provider posts. It has a sent_at too, which differs in each delivery.
type event struct {
	ID      string `json:"id"`
	Invoice string `json:"invoice"`
	Amount  int64  `json:"amount"`
}

func readEvent(body []byte) (e event, err error) {
	err = json.Unmarshal(body, &e)
	return e, err
}

func main() {
	secret := os.Getenv("WEBHOOK_SECRET")
	if secret == "" {
		log.Fatal("set WEBHOOK_SECRET")
	}
	handler, err := newService(context.Background(), os.Getenv("DATABASE_URL"))
	if err != nil {
		log.Fatal(err)
	}
	server := http.Server{Addr: cmp.Or(os.Getenv("ADDR"), "127.0.0.1:8090"), Handler: verified(secret, handler), ReadTimeout: 10 * time.Second}
	log.Fatal(server.ListenAndServe())
}

// newService returns the service, which runs until ctx ends.
func newService(ctx context.Context, databaseURL string) (http.Handler, error) {
	if err := migrator.Idempotency.Up(ctx, databaseURL); err != nil {
		return nil, err
	}
	pool, err := pgxpool.New(ctx, databaseURL)
	if err != nil {
		return nil, err
	}
	context.AfterFunc(ctx, pool.Close)
	if _, err := pool.Exec(ctx, "CREATE TABLE IF NOT EXISTS receipts (invoice text NOT NULL, amount bigint NOT NULL)"); err != nil {
		return nil, err
	}

	// Keys must outlast the provider's redeliveries, which often go on for days.
	engine, err := idempotency.New(pool, idempotency.Config{Retention: 30 * 24 * time.Hour})
	if err != nil {
		return nil, err
	}
	go engine.Sweep(ctx)
	guard, err := idemhttp.New(engine, idemhttp.Config{
		Scope: func(*http.Request) string { return "the provider" },
		Key: func(_ *http.Request, body []byte) (string, error) {
			e, err := readEvent(body)
			return e.ID, err
		},
		Fingerprint: func(_ *http.Request, body []byte) ([]byte, error) {
			e, err := readEvent(body)
			if err != nil {
				return nil, err
			}
			return json.Marshal(e) // which leaves sent_at out
		},
	})
	if err != nil {
		return nil, err
	}

	mux := http.NewServeMux()
	mux.Handle("POST /webhooks/invoices", guard.Wrap(recordReceipt))
	return mux, nil
}

func recordReceipt(w http.ResponseWriter, r *http.Request, tx *idempotency.Tx) error {
	var e event
	if err := json.NewDecoder(r.Body).Decode(&e); err != nil {
		return err
	}
	w.WriteHeader(http.StatusNoContent)
	_, err := tx.Exec(r.Context(), "INSERT INTO receipts VALUES ($1, $2)", e.Invoice, e.Amount)
	return err
}

// verified checks the provider's signature. That comes before the guard, or a forged event could use up a real one's key.
func verified(secret string, next http.Handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, 1<<20))
		if err != nil || !hmac.Equal([]byte(r.Header.Get("X-Signature")), []byte(sign(secret, body))) {
			http.Error(w, "The X-Signature is not that of the body.", http.StatusUnauthorized)
			return
		}
		r.Body = io.NopCloser(bytes.NewReader(body))
		next.ServeHTTP(w, r)
	}
}

func sign(secret string, body []byte) string {
	mac := hmac.New(sha256.New, []byte(secret))
	mac.Write(body)
	return hex.EncodeToString(mac.Sum(nil))
}
