package api

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/uuid"
	"github.com/labstack/echo/v4"

	"github.com/sekali/sekali/db/idempotency"
	"github.com/sekali/sekali/db/paydb"
	"github.com/sekali/sekali/internal/database"
	"github.com/sekali/sekali/internal/id"
	"github.com/sekali/sekali/internal/wire"
)

const (
	defaultLimit = 50
	maxLimit     = 200
)

var errBadCursor = fieldErrors{{"cursor", "must be the next_cursor of an earlier page of this list"}}

type list[T any] struct {
	Data       []T     `json:"data"`
	NextCursor *string `json:"next_cursor"`
}

// listed is a resource in its wire form. Its cursor is its id.
type listed interface{ Cursor() string }

// A finder returns the rows of a page, and may lower its limit.
type finder[T listed] func(context.Context, *paydb.Queries, *page) ([]T, error)

// page is what a list request asks for.
type page struct {
	// tx is the transaction that reads it.
	tx     *idempotency.Tx
	tenant string
	limit  int32
	query  url.Values
	cursor string
	// before is the id in the cursor.
	before uuid.UUID
	// index names the filter whose index the query should use. It is empty if none was given.
	index string
	// kind is that of the resources' ids.
	kind id.Kind

	created, succeeded timeRange
	asOf               time.Time
}

// rows is one more than the limit: the extra row shows that there is a next page.
func (p page) rows() int32 { return p.limit + 1 }

// plan queues the page's planner settings, which report their errors later.
func (p page) plan(ctx context.Context, q *paydb.Queries) {
	_ = q.PlanForLists(ctx)
	if !slices.Contains(narrowFilters, p.index) {
		_, _ = q.AvoidSorts(ctx), q.AvoidCompiling(ctx)
	}
}

// queryNumber reads an optional query parameter that is a whole number.
func queryNumber(c echo.Context, f fields, name string, usual, least, most int32) int32 {
	if !c.QueryParams().Has(name) {
		return usual
	}
	n, err := strconv.ParseInt(c.QueryParam(name), 10, 32)
	if err != nil || int32(n) < least || int32(n) > most {
		f.reject(name, fmt.Sprintf("must be a whole number from %d to %d", least, most))
	}
	return int32(n)
}

// readPage reads and checks a list's query parameters.
func readPage(c echo.Context, filters []filter) (page, error) {
	names := wire.ShowAll(filters, func(f filter) string { return f.name })
	if !slices.Contains(names, byAsOf.name) { // a list as of one time takes no range
		names = append([]string{"created_from", "created_before"}, names...)
	}
	f := checkQuery(c, append([]string{"limit", "cursor"}, names...)...)
	p := page{tenant: tenantOf(c), query: c.QueryParams(), cursor: c.QueryParam("cursor"), before: uuid.Max}
	p.limit = queryNumber(c, f, "limit", defaultLimit, 1, maxLimit)
	for _, filter := range filters {
		if p.query.Has(filter.name) {
			f.check(filter.name, filter.check(p.query.Get(filter.name)))
			p.index = cmp.Or(p.index, filter.name)
		}
	}
	p.created = p.readRange(f, "created_from", "created_before")
	if slices.Contains(names, bySucceededFrom.name) {
		p.succeeded = p.readRange(f, bySucceededFrom.name, bySucceededBefore.name)
	}
	if slices.Contains(names, byAsOf.name) {
		p.asOf = readAsOf(c, f)
	}
	return p, f.close()
}

// serveList answers with a page of JSON, or with every row as CSV. All lists but that of balances take a range of times. Their other
// filters come in the order of how few rows they match, because the first that a request gives chooses the index.
func serveList[T listed](s *server, c echo.Context, find finder[T], filters ...filter) error {
	c.Response().Header().Add(echo.HeaderVary, echo.HeaderAccept)
	p, err := readPage(c, filters)
	if err != nil {
		return err
	}
	if prefersCSV(c.Request().Header) {
		return export(s, c, p, find)
	}
	body, err := fetchPage(c.Request().Context(), s.Engine, p, find)
	return show(s, c, body, err)
}

// listResources is serveList for resources that have ids of kind, and references.
func listResources[T listed](s *server, c echo.Context, kind id.Kind, find finder[T], filters ...filter) error {
	return serveList(s, c, withIDsOf(kind, find), append([]filter{byReference}, filters...)...)
}

// withIDsOf has a finder's page read its cursor as an id of kind.
func withIDsOf[T listed](kind id.Kind, find finder[T]) finder[T] {
	return func(ctx context.Context, q *paydb.Queries, p *page) ([]T, error) {
		if p.kind = kind; p.cursor != "" {
			if p.before = kind.Parse(p.cursor); p.before == uuid.Nil {
				return nil, errBadCursor
			}
		}
		return find(ctx, q, p)
	}
}

// fetchPage reads a page in a transaction of its own. It has up to the limit of rows, and fewer if they are large.
func fetchPage[T listed](ctx context.Context, engine *idempotency.Engine, asked page, find finder[T]) (body list[jsontext.Value], err error) {
	err = engine.Transact(ctx, asked.tenant, func(ctx context.Context, tx *idempotency.Tx) error {
		asked.plan(ctx, paydb.New(tx.Pipeline()))
		var (
			p    page
			data []T
		)
		err := database.ReadPage(tx, asked.limit, func(q *paydb.Queries, limit int32) (err error) {
			p = asked
			p.tx, p.limit = tx, limit
			data, err = find(ctx, q, &p)
			return err
		})
		body = list[jsontext.Value]{}
		for i, size := 0, 0; i < len(data) && err == nil; i++ {
			if i == int(p.limit) || size >= wire.MaxPageSize {
				body.NextCursor = new(data[i-1].Cursor())
				break
			}
			var element jsontext.Value
			element, err = json.Marshal(data[i], json.Deterministic(true))
			body.Data, size = append(body.Data, element), size+len(element)
		}
		return err
	})
	return body, err
}

// shorten ends a page once its rows have limit parts between them, which bounds what is read for it.
func shorten[R any](p *page, rows []R, limit int, parts func(R) int) []R {
	if fit := wire.Fit(rows, limit, parts); fit < len(rows) {
		p.limit = min(p.limit, int32(fit)) //nolint:gosec // there are at most maxExportLimit rows
	}
	return rows[:min(len(rows), int(p.rows()))]
}
