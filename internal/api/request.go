package api

import (
	"context"
	"errors"
	"net/http"

	"github.com/go-json-experiment/json"
	"github.com/jackc/pgx/v5"
	"github.com/labstack/echo/v4"

	"github.com/sekali/sekali/db/idempotency"
	"github.com/sekali/sekali/db/idempotency/idemecho"
	"github.com/sekali/sekali/db/paydb"
)

// keyedRequest is a request that has an Idempotency-Key. Its getters read the members of its body.
type keyedRequest struct {
	fields
	tenant  string
	request idempotency.Request
}

// read checks a request's key, and takes its fingerprint.
func (s *server) read(c echo.Context) (keyedRequest, error) { return readWith(s.guard, c) }

func readWith(guard *idemecho.Guard, c echo.Context) (keyedRequest, error) {
	req, body, err := guard.Read(c)
	if err != nil {
		return keyedRequest{}, err
	}
	r := keyedRequest{fields: checkQuery(c), tenant: req.Scope, request: req}
	return r, json.Unmarshal(body, &r.members)
}

// checked returns the request for the engine, once its fields have been read. An invalid one goes to the engine too,
// which replays it if its key has an answer, so that no rule can turn a retry into a 400.
func (r keyedRequest) checked() idempotency.Request {
	if r.request.Invalid == nil {
		r.request.Invalid = r.close()
	}
	return r.request
}

// checkedFor is checked for a request that locks a row. Those that name the same row take turns in memory.
func (r keyedRequest) checkedFor(row string) idempotency.Request {
	r.request.Row = row
	return r.checked()
}

// transact runs handler with no key.
func (s *server) transact(c echo.Context, handler idempotency.Handler) (result idempotency.Result, err error) {
	err = s.Engine.Transact(c.Request().Context(), tenantOf(c), func(ctx context.Context, tx *idempotency.Tx) (err error) {
		result.Answer, err = handler(ctx, tx)
		return err
	})
	return result, err
}

// queries reads the caller's rows, each statement by itself.
func (s *server) queries(c echo.Context) *paydb.Queries {
	return paydb.New(s.Engine.Reads(tenantOf(c)))
}

// show answers a GET with body, unless there is an error.
func show[T any](s *server, c echo.Context, body T, err error) error {
	var result idempotency.Result
	if err == nil {
		result.Answer, err = render(http.StatusOK, body)
	}
	return s.respond(c, result, err)
}

// showFirst is show for a function that returns a list of one.
func showFirst[T any](s *server, c echo.Context, bodies []T, err error) error {
	if err != nil {
		return s.respond(c, idempotency.Result{}, err)
	}
	return show(s, c, bodies[0], nil)
}

// orZero is for the row that a body's amounts refer to, which is read so that they can be checked against its currency
// before the key is claimed. The row is zero if there is none, and the ledger then refuses the request.
func orZero[R any](row R, err error) (R, error) {
	if errors.Is(err, pgx.ErrNoRows) {
		return row, nil
	}
	return row, err
}
