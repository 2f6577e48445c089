package api

import (
	_ "embed"
	"html/template"
	"net/http"

	"github.com/labstack/echo/v4"
	"github.com/swaggest/swgui"
	"github.com/swaggest/swgui/v5emb"
)

// OpenAPI describes the API.
//
//go:embed openapi.yaml
var OpenAPI []byte

//go:embed docs.js
var docsScript string

func serveOpenAPI(c echo.Context) error { return c.Blob(http.StatusOK, "application/yaml", OpenAPI) }

// serveDocs serves Swagger UI from files in the binary, so it works offline.
var serveDocs = echo.WrapHandler(v5emb.NewHandlerWithConfig(swgui.Config{
	Title: "Sekali", SwaggerJSON: "/openapi.yaml", BasePath: "/docs/",
	AppendHead: template.HTML("<script>" + docsScript + "</script>"), //nolint:gosec // it is our own file
	SettingsUI: map[string]string{
		"tryItOutEnabled": "true", "requestInterceptor": "prepareRequest", "responseInterceptor": "rememberID",
		"syntaxHighlight": "false", // colouring a page of a list takes seconds
	},
}))
