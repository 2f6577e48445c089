package api

import (
	"context"

	"github.com/labstack/echo/v4"

	"github.com/sekali/sekali/db/idempotency"
	"github.com/sekali/sekali/db/paydb"
	"github.com/sekali/sekali/internal/id"
	"github.com/sekali/sekali/internal/wire"
)

func (s *server) getEvent(c echo.Context) error {
	ctx, q, eventID := c.Request().Context(), s.queries(c), id.Event.Parse(c.Param("id"))
	found, err := q.GetEvent(ctx, paydb.GetEventParams{TenantID: tenantOf(c), ID: eventID})
	if err != nil {
		return s.respond(c, idempotency.Result{}, wire.IfMissing(err, "id", id.Event, eventID))
	}
	bodies, err := wire.ShowEvents(ctx, q, found)
	return showFirst(s, c, bodies, err)
}

func (s *server) listEvents(c echo.Context) error {
	return listResources(s, c, id.Event, func(ctx context.Context, q *paydb.Queries, p *page) ([]wire.Event, error) {
		rows, err := findRows(ctx, q, p, findEvents)
		if err != nil {
			return nil, err
		}
		return wire.ShowEvents(ctx, q, shorten(p, rows, wire.MaxItemsPerPage, wire.PartsOf)...)
	}, oneOf("type", wire.EventTypes()...))
}
