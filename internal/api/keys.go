package api

import (
	"context"
	"net/http"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/sekali/sekali/db/idempotency"
	"github.com/sekali/sekali/db/idempotency/idemecho"
	"github.com/sekali/sekali/db/keydb"
	"github.com/sekali/sekali/internal/wire"
)

type keyUseBody struct {
	Key            string     `json:"key"`
	Endpoint       string     `json:"endpoint"`
	State          string     `json:"state"`
	ResponseStatus *int16     `json:"response_status"`
	Location       *string    `json:"location"`
	RequestID      string     `json:"request_id"`
	CreatedAt      timestamp  `json:"created_at"`
	ExpiresAt      *timestamp `json:"expires_at"`
}

func (s *server) listKeyUses(c echo.Context) error {
	key, err := idemecho.ParseKey(c.QueryParam("key"))
	if err != nil || key == "" || len(key) > idempotency.MaxKeyLength {
		return fieldErrors{{"key", "must be an Idempotency-Key: 1 to 255 printable ASCII characters"}}
	}
	return s.transact(c, func(ctx context.Context, tx *idempotency.Tx) (idempotency.Answer, error) {
		rows, err := keydb.New(tx).ListKeyUses(ctx, keydb.ListKeyUsesParams{TenantID: tenantOf(c), Key: key})
		if err != nil {
			return idempotency.Answer{}, err
		}
		return render(http.StatusOK, list[keyUseBody]{Data: showAll(rows, func(k keydb.ListKeyUsesRow) keyUseBody {
			body := keyUseBody{
				Key: key, Endpoint: strings.Replace(k.Endpoint, ":id", "{id}", 1), State: "in_progress", ResponseStatus: k.ResponseStatus,
				Location: wire.OrNull(k.Location), RequestID: k.RequestID, CreatedAt: timestamp(k.CreatedAt), ExpiresAt: (*timestamp)(k.ExpiresAt),
			}
			if k.ExpiresAt != nil {
				body.State = "completed"
			}
			return body
		})})
	})
}
