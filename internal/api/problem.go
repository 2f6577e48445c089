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
	"github.com/sekali/sekali/internal/wire"
)

// problem is the body of every error but a refusal.
type problem struct {
	idemecho.Problem
	Errors fieldErrors `json:"errors,omitempty"`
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
	if errors.Is(err, payment.ErrNoProvider) {
		return problem{Problem: idemecho.NewProblem(http.StatusNotImplemented, "PROVIDER_NOT_CONFIGURED",
			"This server has no payment provider. Its operator must set SEKALI_PROVIDER.")}
	}
	if errors.Is(err, payment.ErrNoPayoutProvider) {
		return problem{Problem: idemecho.NewProblem(http.StatusNotImplemented, "PROVIDER_NOT_CONFIGURED",
			"This server has no payout provider. Its operator must set SEKALI_PAYOUT_PROVIDER.")}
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

func (p problem) answer() (idempotency.Answer, error) { return render(p.Status, p) }

// refuse answers with the ledger's refusal, which names the field at fault and is stored. Any other error stays one.
func refuse(err error, fields ...wire.Field) (idempotency.Answer, error) {
	return wire.OrRefusal(idempotency.Answer{}, wire.Explain(err, fields...))
}

// answerEach answers each request of a group, given the results of the ledger's method for lists.
func answerEach(refusals []error, err error, answer func(i int, refused error) (idempotency.Answer, error)) ([]idempotency.Answer, error) {
	answers := make([]idempotency.Answer, len(refusals))
	for i := 0; i < len(refusals) && err == nil; i++ {
		answers[i], err = answer(i, refusals[i])
	}
	return answers, err
}

func renderError(err error, c echo.Context) {
	answer, err := wire.OrRefusal(idempotency.Answer{}, err)
	if err != nil {
		answer, err = problemOf(err).answer()
	}
	if err == nil && !c.Response().Committed {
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
