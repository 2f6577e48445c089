package api

import (
	"context"
	"net/http"
	"time"

	"github.com/labstack/echo/v4"
)

func live(c echo.Context) error { return c.JSONBlob(http.StatusOK, []byte(`{"status":"ok"}`+"\n")) }

func (s *server) ready(c echo.Context) error {
	ctx, cancel := context.WithTimeout(c.Request().Context(), 2*time.Second)
	defer cancel()
	if err := s.Pool.Ping(ctx); err != nil {
		return s.unavailable(c, err)
	}
	return live(c)
}
