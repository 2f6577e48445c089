package admin

import (
	"bytes"
	"context"
	"errors"
	"html/template"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/jackc/pgx/v5"

	"github.com/sekali/sekali/db/keydb"
	"github.com/sekali/sekali/db/paydb"
)

const (
	// pageTimeout bounds all of a page's queries.
	pageTimeout = 10 * time.Second
	// maxRows bounds every list.
	maxRows = 100
)

var console = template.Must(template.ParseFS(files, "console.html"))

// form is what the operator asked for. With no Query, Amount or Day it is the front page.
type form struct {
	// Tenant narrows any page to one tenant.
	Tenant, Query, Amount, Day string
	// Cursor says where a statement or a search by amount goes on.
	Cursor string
	// Page is the number of a page of related resources, and Before says where a scan goes on.
	Page, Before string
}

// url returns the address of the page for f.
func (f form) url() string {
	values := url.Values{}
	for name, value := range map[string]string{"tenant": f.Tenant, "q": f.Query, "amount": f.Amount, "day": f.Day, "cursor": f.Cursor, "page": f.Page, "before": f.Before} {
		if value != "" {
			values.Set(name, value)
		}
	}
	return "./?" + values.Encode()
}

// Link returns the address of a search for text, which keeps the choice of tenant.
func (f form) Link(text string) string { return form{Tenant: f.Tenant, Query: text}.url() }

// inputError says what is wrong with a form, in words for the page.
type inputError string

func (e inputError) Error() string { return string(e) }

// page has the form, and one of the four things that can answer it.
type page struct {
	form
	Tenants []string

	Problem inputError
	Backlog *backlog
	Search  *searcher
	Amounts *amountMatches
}

// AmountTenant returns the tenant that a search by amount starts with: the chosen one, or the only one that the page is about.
func (p page) AmountTenant() string {
	about := p.Tenants
	if p.Search != nil && len(p.Search.timelines) > 0 {
		about = slices.Collect(maps.Keys(p.Search.timelines))
	}
	if p.Tenant == "" && len(about) == 1 {
		return about[0]
	}
	return p.Tenant
}

func (c Config) serveConsole(w http.ResponseWriter, r *http.Request) {
	p := page{form: form{
		Tenant: r.FormValue("tenant"), Query: r.FormValue("q"), Amount: r.FormValue("amount"), Day: r.FormValue("day"),
		Cursor: r.FormValue("cursor"), Page: r.FormValue("page"), Before: r.FormValue("before"),
	}}
	for _, text := range []string{p.Tenant, p.Query, p.Amount, p.Day, p.Cursor} {
		if !utf8.ValidString(text) || strings.ContainsRune(text, 0) || utf8.RuneCountInString(text) > 300 {
			http.Error(w, "The search text must be valid UTF-8 of at most 300 characters, with no NUL.", http.StatusBadRequest)
			return
		}
	}
	ctx, cancel := context.WithTimeout(r.Context(), pageTimeout)
	defer cancel()
	// With one snapshot, a headline cannot mix what was true at different times.
	err := pgx.BeginTxFunc(ctx, c.Pool, pgx.TxOptions{AccessMode: pgx.ReadOnly, IsoLevel: pgx.RepeatableRead}, func(tx pgx.Tx) error {
		return c.read(ctx, tx, &p)
	})
	status := http.StatusOK
	if errors.As(err, &p.Problem) {
		p, status, err = page{form: p.form, Tenants: p.Tenants, Problem: p.Problem}, http.StatusBadRequest, nil
	}
	var html bytes.Buffer
	if err == nil {
		err = console.Execute(&html, p)
	}
	if err != nil {
		c.Log.ErrorContext(ctx, "serve the console", "error", err)
		http.Error(w, "The database could not be read. The server's log says why.", http.StatusServiceUnavailable)
		return
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	_, _ = html.WriteTo(w) // the browser may have disconnected
}

// read fills a page with the answer to its form.
func (c Config) read(ctx context.Context, tx pgx.Tx, p *page) (err error) {
	pay := paydb.New(tx)
	if err := pay.PlanForLists(ctx); err != nil { // a range may have ten rows or a million
		return err
	}
	if p.Tenants, err = pay.ListTenantNames(ctx); err != nil {
		return err
	}
	tenants := p.Tenants
	if p.Tenant != "" {
		if !slices.Contains(tenants, p.Tenant) {
			return inputError("No tenant has that name. Choose one from the list.")
		}
		tenants = []string{p.Tenant}
	}
	switch {
	case p.Query != "":
		p.Search = &searcher{Config: c, form: p.form, pay: pay, keys: keydb.New(tx), timelines: map[string]*timeline{}}
		err = p.Search.run(ctx, tenants)
	case p.Amount != "" || p.Day != "":
		p.Amounts, err = searchAmounts(ctx, pay, p.form)
	default:
		p.Backlog, err = readBacklog(ctx, pay, p.Tenant)
	}
	return err
}
