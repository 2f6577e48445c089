package api

import (
	"context"

	"github.com/labstack/echo/v4"

	"github.com/sekali/sekali/db/paydb"
	"github.com/sekali/sekali/internal/id"
	"github.com/sekali/sekali/internal/wire"
)

func (s *server) getAdjustment(c echo.Context) error {
	adjustmentID := id.Adjustment.Parse(c.Param("id"))
	found, err := s.queries(c).GetAdjustment(c.Request().Context(), paydb.GetAdjustmentParams{TenantID: tenantOf(c), ID: adjustmentID})
	return show(s, c, wire.ShowAdjustment(found), wire.IfMissing(err, "id", id.Adjustment, adjustmentID))
}

func (s *server) listAdjustments(c echo.Context) error {
	return listResources(s, c, id.Adjustment, func(ctx context.Context, q *paydb.Queries, p *page) ([]wire.Adjustment, error) {
		rows, err := findRows(ctx, q, p, findAdjustments)
		return wire.ShowAll(rows, wire.ShowAdjustment), err
	}, byPayment, byID("payout_id", id.Payout), byAccount, oneOf("kind",
		paydb.AdjustmentDispute, paydb.AdjustmentDisputeWon, paydb.AdjustmentReversal, paydb.AdjustmentRefundFailed, paydb.AdjustmentPayoutReturned))
}
