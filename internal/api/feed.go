package api

import (
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/labstack/echo/v4"

	"github.com/sekali/sekali/db/idempotency"
	"github.com/sekali/sekali/db/paydb"
	"github.com/sekali/sekali/internal/database"
	"github.com/sekali/sekali/internal/event"
	"github.com/sekali/sekali/internal/wire"
)

const maxWaitSeconds = 30

// feedRequest is what a read of the feed asks for.
type feedRequest struct {
	tenant string
	after  *event.Cursor // is nil for the start of the feed
	limit  int32
	wait   time.Duration
}

func readFeedRequest(c echo.Context) (feedRequest, error) {
	f := newFields()
	r := feedRequest{
		tenant: tenantOf(c), limit: queryNumber(c, f, "limit", defaultLimit, 1, maxLimit),
		wait: time.Duration(queryNumber(c, f, "wait", 0, 0, maxWaitSeconds)) * time.Second,
	}
	if text := c.QueryParam("cursor"); text != "" {
		cursor, ok := event.ParseCursor(text)
		if r.after = &cursor; !ok {
			f.reject("cursor", "must be the next_cursor of an earlier page of the feed")
		}
	}
	return r, f.close()
}

func (s *server) getFeed(c echo.Context) error {
	r, err := readFeedRequest(c)
	if err != nil {
		return err
	}
	ctx := c.Request().Context()
	waiting, cancel := context.WithTimeout(ctx, r.wait)
	defer cancel()
	events, next, err := s.readFeed(ctx, r)
	if err == nil && len(events) == 0 && s.Feeds.Wait(waiting, r.tenant, next) {
		events, next, err = s.readFeed(ctx, r)
	}

	var result idempotency.Result
	switch {
	case errors.Is(err, event.ErrCursorExpired):
		return fail(http.StatusGone, "CURSOR_EXPIRED",
			"cursor: some of the events after it have passed their retention. Read what you missed from the lists, and then read the feed with no cursor.")
	case errors.Is(err, event.ErrCursorUnknown):
		return fail(http.StatusGone, "CURSOR_UNKNOWN", "cursor: this feed has no such place. It is another tenant's, or the database has been "+
			"restored to an earlier time. Check what you recorded against the lists, and then read the feed with no cursor.")
	case err == nil:
		result.Answer, err = render(http.StatusOK, list[jsontext.Value]{Data: events, NextCursor: new(next.String())})
	}
	return s.respond(c, result, err)
}

// readFeed returns a page, and the cursor after it.
func (s *server) readFeed(ctx context.Context, r feedRequest) (events []jsontext.Value, next event.Cursor, err error) {
	err = s.Engine.Transact(ctx, r.tenant, func(ctx context.Context, tx *idempotency.Tx) error {
		return database.ReadPage(tx.Pipeline(), r.limit, func(q *paydb.Queries, limit int32) error {
			rows, after, err := event.Read(ctx, q, r.tenant, r.after, limit)
			if err != nil {
				return err
			}
			if events, err = wire.RenderEvents(ctx, q, rows); len(events) > 0 {
				after = event.CursorAfter(rows[len(events)-1])
			}
			next = after
			return err
		})
	})
	return events, next, err
}
