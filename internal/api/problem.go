package api

import (
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/sekali/sekali/db/idempotency"
	"github.com/sekali/sekali/db/idempotency/idemecho"
	"github.com/sekali/sekali/internal/payment"
	"github.com/sekali/sekali/internal/provider"
	"github.com/sekali/sekali/internal/refusal"
)

// problem is the body of every error.
type problem struct {
	idemecho.Problem
	Errors     fieldErrors `json:"errors,omitempty"`
	ExistingID string      `json:"existing_id,omitempty"`
	Matches    *bool       `json:"matches,omitzero"`
	PaymentID  string      `json:"payment_id,omitempty"`
	RefundID   string      `json:"refund_id,omitempty"`
}

type fieldError struct {
	Field   string `json:"field"`
	Message string `json:"message"`
}

// fieldErrors is all that is wrong with a request's fields.
type fieldErrors []fieldError

func (errs fieldErrors) Error() string {
	detail := errs[0].Field + " " + errs[0].Message + "."
	if len(errs) > 1 {
		detail += fmt.Sprintf(" See errors for %d more.", len(errs)-1)
	}
	return detail
}

// problemOf is the one table from errors to what a client is told.
func problemOf(err error) problem {
	if refused, ok := errors.AsType[*refusal.Error](err); ok {
		status := http.StatusUnprocessableEntity
		if refused.Code == refusal.NotFound {
			status = http.StatusNotFound
		}
		return problem{Problem: idemecho.NewProblem(status, string(refused.Code), refused.Detail), ExistingID: refused.ExistingID, Matches: refused.Matches}
	}
	if errors.Is(err, payment.ErrNoProvider) {
		return problem{Problem: idemecho.NewProblem(http.StatusNotImplemented, "PROVIDER_NOT_CONFIGURED",
			"This server has no payment provider. Its operator must set SEKALI_PROVIDER.")}
	}
	if unsupported, ok := errors.AsType[*provider.Unsupported](err); ok {
		err = fieldErrors{fieldError(*unsupported)}
	}
	if fields, ok := errors.AsType[fieldErrors](err); ok {
		return problem{Problem: idemecho.NewProblem(http.StatusBadRequest, "INVALID_REQUEST", fields.Error()), Errors: fields}
	}
	if httpErr, ok := errors.AsType[*echo.HTTPError](err); ok {
		if known, ok := httpErr.Message.(idemecho.Problem); ok {
			return problem{Problem: known}
		}
		// The router's own: NOT_FOUND and METHOD_NOT_ALLOWED.
		code := strings.ToUpper(strings.ReplaceAll(http.StatusText(httpErr.Code), " ", "_"))
		return problem{Problem: idemecho.NewProblem(httpErr.Code, code, "No route has this method and path. /docs lists them.")}
	}
	return problem{Problem: idemecho.NewProblem(http.StatusInternalServerError, "INTERNAL",
		"Something went wrong on our side. Send the request again, with the same Idempotency-Key.")}
}

func (p problem) answer() (idempotency.Answer, error) {
	answer, err := render(p.Status, p)
	answer.ContentType = "application/problem+json"
	return answer, err
}

// orRefusal turns a refusal into an answer, so that it is stored. Other errors stay errors, and are not.
func orRefusal(answer idempotency.Answer, err error) (idempotency.Answer, error) {
	if _, refused := errors.AsType[*refusal.Error](err); refused {
		return problemOf(err).answer()
	}
	return answer, err
}

func renderError(err error, c echo.Context) {
	if answer, err := problemOf(err).answer(); err == nil && !c.Response().Committed {
		_ = c.Blob(answer.Status, answer.ContentType, answer.Body) // the client may have left
	}
}

func fail(status int, code, detail string) error {
	return echo.NewHTTPError(status, idemecho.NewProblem(status, code, detail))
}

// unavailable answers 503 for a query that failed outside the engine.
func (s *server) unavailable(c echo.Context, err error) error {
	return s.guard.Respond(c, idempotency.Result{}, errors.Join(idempotency.ErrUnavailable, err))
}
