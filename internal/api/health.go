package api

import (
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/sekali/sekali/internal/database"
)

func live(c echo.Context) error { return c.JSONBlob(http.StatusOK, []byte(`{"status":"ok"}`+"\n")) }

func (s *server) ready(c echo.Context) error {
	ctx, cancel := context.WithTimeout(c.Request().Context(), 2*time.Second)
	defer cancel()
	err := database.Ready(ctx, s.Pool)
	if notReady, ok := errors.AsType[*database.NotReadyError](err); ok {
		c.Response().Header().Set(echo.HeaderRetryAfter, "1")
		return fail(http.StatusServiceUnavailable, "UNAVAILABLE", notReady.Cause)
	}
	if err != nil {
		return s.unavailable(c, err)
	}
	return live(c)
}
