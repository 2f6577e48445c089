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

func (s *server) listKeyUses(c echo.Context) error {
	key, err := idemecho.ParseKey(c.QueryParam("key"))
	if err != nil || key == "" || len(key) > idempotency.MaxKeyLength {
		return fieldErrors{{"key", "must be an Idempotency-Key: 1 to 255 printable ASCII characters"}}
	}
	result, err := s.transact(c, func(ctx context.Context, tx *idempotency.Tx) (idempotency.Answer, error) {
		rows, err := keydb.New(tx).ListKeyUses(ctx, keydb.ListKeyUsesParams{TenantID: tenantOf(c), Key: key})
		if err != nil {
			return idempotency.Answer{}, err
		}
		return render(http.StatusOK, list[wire.KeyUse]{Data: wire.ShowAll(rows, func(k keydb.ListKeyUsesRow) wire.KeyUse {
			body := wire.KeyUse{
				Key: key, Endpoint: strings.Replace(k.Endpoint, ":id", "{id}", 1), State: "in_progress", ResponseStatus: k.ResponseStatus,
				Location: wire.OrNull(k.Location), RequestID: k.RequestID, CreatedAt: wire.Time(k.CreatedAt), ExpiresAt: (*wire.Time)(k.ExpiresAt),
			}
			if k.ExpiresAt != nil {
				body.State = "completed"
			}
			return body
		})})
	})
	return s.respond(c, result, err)
}
