package api

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"strconv"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"github.com/labstack/echo/v4"

	"github.com/sekali/sekali/db/idempotency"
	"github.com/sekali/sekali/db/paydb"
	"github.com/sekali/sekali/internal/id"
)

const (
	defaultLimit = 50
	maxLimit     = 200
	// maxPageSize ends a page early, in bytes.
	maxPageSize = 1 << 20
)

var errBadCursor = fieldErrors{{"cursor", "must be the next_cursor of an earlier page of this list"}}

type list[T any] struct {
	Data       []T     `json:"data"`
	NextCursor *string `json:"next_cursor"`
}

// page is what a list request asks for.
type page struct {
	tenant string
	limit  int32
	query  url.Values
	before uuid.UUID
}

// rows is one more than the limit: the extra row shows that there is a next page.
func (p page) rows() int32 { return p.limit + 1 }

// readPage reads a list's limit and checks its filter.
func readPage(c echo.Context) (page, error) {
	p, f := page{tenant: tenantOf(c), limit: defaultLimit, query: c.QueryParams(), before: uuid.Max}, newFields()
	if p.query.Has("limit") {
		limit, err := strconv.ParseInt(p.query.Get("limit"), 10, 32)
		if p.limit = int32(limit); err != nil || limit < 1 || limit > maxLimit {
			f.reject("limit", "must be a whole number from 1 to "+strconv.Itoa(maxLimit))
		}
	}
	f.check("reference", checkText(p.query.Get("reference"), maxText))
	return p, f.close()
}

// renderPage renders up to limit of data, and less if that is large. The cursor is the id of the last one.
func renderPage[T interface{ cursor() string }](data []T, limit int32) (idempotency.Answer, error) {
	var body list[jsontext.Value]
	for i, size := 0, 0; i < len(data); i++ {
		if i == int(limit) || size >= maxPageSize {
			body.NextCursor = new(data[i-1].cursor())
			break
		}
		element, err := json.Marshal(data[i], json.Deterministic(true))
		if err != nil {
			return idempotency.Answer{}, err
		}
		body.Data, size = append(body.Data, element), size+len(element)
	}
	return render(http.StatusOK, body)
}

// listResources serves a list whose cursors are ids of kind. find returns its rows, in their wire form,
// and may lower the limit.
func listResources[T interface{ cursor() string }](
	s *server, c echo.Context, kind id.Kind, find func(context.Context, *paydb.Queries, *page) ([]T, error),
) error {
	p, err := readPage(c)
	if err != nil {
		return err
	}
	if cursor := p.query.Get("cursor"); cursor != "" {
		if p.before = kind.Parse(cursor); p.before == uuid.Nil {
			return errBadCursor
		}
	}
	return s.transact(c, func(ctx context.Context, tx *idempotency.Tx) (idempotency.Answer, error) {
		data, err := find(ctx, paydb.New(tx), &p)
		if err != nil {
			return idempotency.Answer{}, err
		}
		return renderPage(data, p.limit)
	})
}

// reference returns the list's filter, if it has one.
func (p page) reference() (string, bool) { return p.query.Get("reference"), p.query.Has("reference") }

// noneOrOne makes a list of the result of a query for one row.
func noneOrOne[R any](row R, err error) ([]R, error) {
	if errors.Is(err, pgx.ErrNoRows) {
		return nil, nil
	}
	return []R{row}, err
}

// showAll converts rows to their wire form.
func showAll[R, T any](rows []R, show func(R) T) []T {
	data := make([]T, len(rows))
	for i, row := range rows {
		data[i] = show(row)
	}
	return data
}

// shorten ends a page once its rows have limit parts between them, which bounds what is read for it.
func shorten[R any](p *page, rows []R, limit int, parts func(R) int) []R {
	for i := int32(0); int(i) < len(rows) && i < p.limit; i++ {
		if limit -= parts(rows[i]); limit <= 0 {
			p.limit = i + 1
		}
	}
	return rows[:min(len(rows), int(p.rows()))]
}
