package api

import (
	_ "embed"
	"net/http"

	"github.com/labstack/echo/v4"
	"github.com/swaggest/swgui/v5emb"
)

// OpenAPI describes the API.
//
//go:embed openapi.yaml
var OpenAPI []byte

func serveOpenAPI(c echo.Context) error { return c.Blob(http.StatusOK, "application/yaml", OpenAPI) }

// serveDocs serves Swagger UI from files in the binary, so it works offline.
var serveDocs = echo.WrapHandler(v5emb.New("Sekali", "/openapi.yaml", "/docs/"))
