package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"regexp"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/labstack/echo/v4"

	"example.com/premiums/premiumdb"
	"github.com/sekali/sekali/db/idempotency"
)

type premium struct {
	ID           int64       `json:"id"`
	PolicyNumber string      `json:"policyNumber"`
	Amount       json.Number `json:"amount"`
	StillDue     json.Number `json:"stillDue"`
}

var (
	validPolicy = regexp.MustCompile(`^P-\d{1,12}$`)
	validAmount = regexp.MustCompile(`^[1-9]\d{0,12}(\.\d{1,2})?$`)
)

// payPremium is an ordinary Echo handler, but for tx.
func payPremium(c echo.Context, tx *idempotency.Tx) error {
	var p premium
	if err := c.Bind(&p); err != nil {
		return err
	}
	if !validPolicy.MatchString(p.PolicyNumber) || !validAmount.MatchString(p.Amount.String()) {
		// An error that is returned is not stored, so the key can be used again with a corrected body.
		return echo.NewHTTPError(http.StatusBadRequest, "send a policyNumber such as P-001, and an amount of at least 1 with at most two decimals")
	}

	ctx, q := c.Request().Context(), premiumdb.New(tx)
	row, err := q.CreatePremium(ctx, premiumdb.CreatePremiumParams{PolicyNumber: p.PolicyNumber, Amount: p.Amount.String()})
	if err != nil {
		return refuse(c, err)
	}
	due, err := q.ReduceDue(ctx, premiumdb.ReduceDueParams{Number: p.PolicyNumber, Amount: row.Amount})
	if err != nil {
		return refuse(c, err)
	}
	return c.JSON(http.StatusCreated, premium{row.ID, row.PolicyNumber, json.Number(row.Amount), json.Number(due)})
}

// refuse writes a 4xx for a violated constraint. A response that is written is stored, and the engine undoes
// the rows that came before it.
func refuse(c echo.Context, err error) error {
	if broken, ok := errors.AsType[*pgconn.PgError](err); ok {
		switch broken.ConstraintName {
		case "premiums_are_for_a_policy":
			return c.JSON(http.StatusNotFound, echo.HTTPError{Message: "there is no such policy"})
		case "policies_are_not_overpaid":
			return c.JSON(http.StatusUnprocessableEntity, echo.HTTPError{Message: "that is more than is due"})
		}
	}
	return fmt.Errorf("pay a premium: %w", err)
}
