package api

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"mime"
	"net/http"
	"path"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/labstack/echo/v4"

	"github.com/sekali/sekali/db/idempotency"
	"github.com/sekali/sekali/db/idempotency/admission"
	"github.com/sekali/sekali/internal/wire"
)

const (
	// maxExportLimit is the most rows that an export reads at once. Large pages spread the cost of planning their queries.
	maxExportLimit = 1000
	// exportTimeout is how long a client may take over maxLimit rows of an export. It is shorter than the server's drain.
	exportTimeout = 30 * time.Second
	// incompleteLine ends an export that failed. Its quote is never closed, so a strict reader of CSV fails on it.
	incompleteLine = `"ERROR: this export is incomplete. Ask for it again.`
)

var errExportIncomplete = errors.New("the export is incomplete")

// prefersCSV reports whether the Accept header names CSV, and does not rank JSON as high.
func prefersCSV(header http.Header) bool {
	quality := map[string]float64{}
	for offer := range strings.SplitSeq(strings.Join(header.Values(echo.HeaderAccept), ","), ",") {
		mediaType, parameters, _ := mime.ParseMediaType(offer) // a malformed offer names no type
		if quality[mediaType] = 1; parameters["q"] != "" {
			quality[mediaType], _ = strconv.ParseFloat(parameters["q"], 64) // nor is a malformed quality above zero
		}
	}
	return quality["text/csv"] > quality[echo.MIMEApplicationJSON]
}

// export sends every row of a list as CSV, a page at a time. Between pages it has no connection and no snapshot, so a
// slow client holds only the memory of one page.
func export[T listed](s *server, c echo.Context, p page, find finder[T]) error {
	ctx, response := c.Request().Context(), c.Response()
	if budget, ok := c.Get(budgetKey).(*admission.Limiter); ok {
		release, err := budget.Acquire(ctx, ownerOf(c, wire.MaxPageSize), wire.MaxPageSize)
		if err != nil {
			return s.unavailable(c, err)
		}
		defer release()
	}
	p.limit = maxLimit
	first, err := fetchPage(ctx, s.Engine, p, find)
	if err != nil {
		return s.respond(c, idempotency.Result{}, err)
	}
	response.Header().Set(echo.HeaderContentType, "text/csv; charset=utf-8")
	response.Header().Set(echo.HeaderContentDisposition, `attachment; filename="`+path.Base(c.Path())+`.csv"`)
	response.WriteHeader(http.StatusOK)
	if c.Request().Method == http.MethodHead {
		return nil
	}

	// The server supports deadlines, and a client that has left makes the next write fail.
	connection, out := http.NewResponseController(response), bufio.NewWriterSize(response, 64<<10)
	send := func(ctx context.Context, body list[jsontext.Value]) error {
		table, err := newCSV[T](out)
		for unsent := body.Data; err == nil; {
			_ = connection.SetWriteDeadline(time.Now().Add(exportTimeout))
			rows := unsent[:min(maxLimit, len(unsent))]
			unsent = unsent[len(rows):]
			if err := table.write(rows); err != nil || (len(unsent) == 0 && body.NextCursor == nil) {
				return err
			}
			select {
			case <-s.Stopping:
				return errors.New("the server is stopping")
			default:
			}
			if len(unsent) == 0 {
				p.cursor, p.limit = *body.NextCursor, int32(min(maxExportLimit, len(body.Data)*3/2+1)) // after large rows, it asks for few
				body, err = fetchPage(ctx, s.Engine, p, find)
				unsent = body.Data
			}
		}
		return err
	}
	if err := send(ctx, first); err != nil {
		// A deadline that has passed makes the server close the connection without ending the response. The line is
		// for those who cannot see that: a file that was saved so far, or a proxy that speaks HTTP/1.0.
		_, _ = response.Write([]byte(incompleteLine))
		_ = connection.Flush()
		_ = connection.SetWriteDeadline(time.Unix(1, 0))
		return fmt.Errorf("%w: %w", errExportIncomplete, err)
	}
	return nil
}
