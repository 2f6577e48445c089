// Package admin serves the admin address: the metrics, and a read-only console that
// answers "was I charged twice?".
package admin

import (
	"bytes"
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"embed"
	"html/template"
	"log/slog"
	"net/http"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
)

// pageTimeout bounds all of a page's queries.
const pageTimeout = 10 * time.Second

// Config is what the admin address runs on.
type Config struct {
	Token   string
	Pool    *pgxpool.Pool
	Metrics http.Handler
	// Retention and RetentionTransfers say when the key that made a resource expires, which is how it is found.
	Retention, RetentionTransfers time.Duration
	Log                           *slog.Logger
}

//go:embed console.html console.css
var files embed.FS

var console = template.Must(template.ParseFS(files, "console.html"))

// page is the front page if Query is empty, and otherwise what it found.
type page struct {
	Query     string
	Backlog   backlog
	Timelines []*timeline
}

// New returns the handler of the admin address. Nothing on it answers without the token.
func New(config Config) http.Handler {
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", config.Metrics)
	mux.Handle("GET /console.css", http.FileServerFS(files))
	mux.HandleFunc("GET /{$}", config.serveConsole)

	want := sha256.Sum256([]byte(config.Token))
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Security-Policy", "default-src 'none'; style-src 'self'; img-src data:; form-action 'self'; frame-ancestors 'none'")
		w.Header().Set("Cache-Control", "no-store")
		w.Header().Set("X-Content-Type-Options", "nosniff")
		if got := sha256.Sum256([]byte(token(r))); subtle.ConstantTimeCompare(got[:], want[:]) != 1 {
			w.Header().Set("WWW-Authenticate", `Basic realm="Sekali"`)
			http.Error(w, "Send SEKALI_ADMIN_TOKEN as a bearer token, or as the password with any user name.", http.StatusUnauthorized)
			return
		}
		mux.ServeHTTP(w, r)
	})
}

func token(r *http.Request) string {
	if scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
		return token
	}
	_, password, _ := r.BasicAuth()
	return password
}

func (c Config) serveConsole(w http.ResponseWriter, r *http.Request) {
	p := page{Query: r.FormValue("q")}
	if !utf8.ValidString(p.Query) || strings.ContainsRune(p.Query, 0) || utf8.RuneCountInString(p.Query) > 300 {
		http.Error(w, "The search text must be valid UTF-8 of at most 300 characters, with no NUL.", http.StatusBadRequest)
		return
	}
	ctx, cancel := context.WithTimeout(r.Context(), pageTimeout)
	defer cancel()
	var html bytes.Buffer
	err := pgx.BeginTxFunc(ctx, c.Pool, pgx.TxOptions{AccessMode: pgx.ReadOnly}, func(tx pgx.Tx) (err error) {
		if p.Query == "" {
			p.Backlog, err = readBacklog(ctx, tx)
		} else {
			p.Timelines, err = c.search(ctx, tx, p.Query)
		}
		return err
	})
	if err == nil {
		err = console.Execute(&html, p)
	}
	if err != nil {
		c.Log.ErrorContext(ctx, "serve the console", "error", err)
		http.Error(w, "The database could not be read. The server's log says why.", http.StatusServiceUnavailable)
		return
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	_, _ = html.WriteTo(w) // the browser may have disconnected
}
