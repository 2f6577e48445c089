package idemecho_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"mime/multipart"
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/labstack/echo/v4"
	"github.com/labstack/echo/v4/middleware"

	"github.com/sekali/sekali/db/idempotency"
	"github.com/sekali/sekali/db/idempotency/idemecho"
	. "github.com/sekali/sekali/internal/testkit/pgtest"
)

const formType = "application/x-www-form-urlencoded"

// upload returns a multipart form, with a new boundary each time.
func upload(t *testing.T, amount, scan string) (body, contentType string) {
	var buffer bytes.Buffer
	form := multipart.NewWriter(&buffer)
	Must(t, errors.Join(form.WriteField("_csrf", "token"), form.WriteField("amount", amount)))
	file, err := form.CreateFormFile("scan", "policy.pdf")
	Must(t, err)
	fmt.Fprint(file, scan)
	Must(t, form.Close())
	return buffer.String(), form.FormDataContentType()
}

// chunk makes every request look as one that was sent in chunks does.
func chunk(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		c.Request().ContentLength = -1
		return next(c)
	}
}

func TestFormThatCSRFHasParsedIsStillCompared(t *testing.T) {
	for _, chunked := range []bool{false, true} {
		t.Run(fmt.Sprint("chunked=", chunked), func(t *testing.T) {
			a := newApp(t, idemecho.Config{MaxBodySize: 2000})
			if chunked {
				a.echo.Use(chunk)
			}
			a.echo.Use(middleware.CSRFWithConfig(middleware.CSRFConfig{TokenLookup: "form:_csrf"}))
			a.respond = func(c echo.Context, _ *idempotency.Tx) error { return c.String(201, c.FormValue("amount")) }
			send := func(key, body, contentType string) string {
				res := a.post(body, "Content-Type", contentType, "Cookie", "_csrf=token", "Idempotency-Key", key)
				if res.Code >= 400 {
					return summary(res)
				}
				return summary(res) + " " + res.Body.String()
			}
			Equal(t, "a form", send("form", "_csrf=token&amount=100", formType), "201 100")
			Equal(t, "its retry", send("form", "amount=100&_csrf=token", formType), "201 replayed 100")
			Equal(t, "another amount", send("form", "_csrf=token&amount=900", formType), "422")
			Equal(t, "a form over the limit", send("large", "_csrf=token&amount="+strings.Repeat("9", 2000), formType), "413")

			sendUpload := func(amount, scan string) string {
				body, contentType := upload(t, amount, scan)
				return send("upload", body, contentType)
			}
			Equal(t, "an upload", sendUpload("100", "one"), "201 100")
			Equal(t, "its retry", sendUpload("100", "one"), "201 replayed 100")
			Equal(t, "another amount", sendUpload("900", "one"), "422")
			Equal(t, "another file", sendUpload("100", "two"), "422")
			Equal(t, "an upload over the limit", sendUpload("100", strings.Repeat("x", 2000)), "413")
			Equal(t, "effects", a.Count("effects"), 2)
		})
	}
}

func TestBodyThatAMiddlewareHasTakenIsNeverTakenAsEmpty(t *testing.T) {
	for name, c := range map[string]struct {
		taken   int64
		chunked bool
		want    string
	}{
		"all of it":           {100, false, "500"},
		"its start":           {6, false, "500"},
		"all of it in chunks": {100, true, "411"},
	} {
		t.Run(name, func(t *testing.T) {
			a := newApp(t, idemecho.Config{})
			if c.chunked {
				a.echo.Use(chunk)
			}
			a.echo.Use(func(next echo.HandlerFunc) echo.HandlerFunc {
				return func(e echo.Context) error {
					_, _ = io.CopyN(io.Discard, e.Request().Body, c.taken)
					return next(e)
				}
			})
			for _, contentType := range []string{"text/plain", "application/json", formType} {
				Equal(t, contentType, summary(a.post("amount=100", "Content-Type", contentType)), c.want)
			}
			Equal(t, "rows", a.Count("effects")+a.Count("idempotency.keys"), 0)
		})
	}
}

func TestEmptyBodyInChunksIsNotTakenForNoBody(t *testing.T) {
	a := newApp(t, idemecho.Config{})
	a.echo.Use(chunk)
	Equal(t, "twice", summary(a.post("", "Content-Type", ""))+", "+summary(a.post("", "Content-Type", "")), "411, 411")
}

func TestHostNeverReplaysAnothersAnswer(t *testing.T) {
	a := newApp(t, idemecho.Config{})
	send := func(host, key string) string {
		return summary(a.send(http.MethodPost, "http://"+host+"/things/1", "{}", "Idempotency-Key", key))
	}
	// With no router for a host, the key is stored as the last release stored it for any.
	Equal(t, "before there are hosts", send("id.example", "stored"), "201")
	for _, host := range []string{"id.example", "sg.example"} {
		a.echo.Host(host).POST("/things/:id", a.route)
	}
	Equal(t, "the stored key", send("id.example", "stored"), "201 replayed")

	hosts := []string{"id.example", "sg.example", "any.example"}
	for _, first := range hosts {
		Equal(t, first, send(first, first), "201")
		for _, second := range hosts {
			Equal(t, first+" and then "+second, send(second, first), map[bool]string{true: "201 replayed", false: "422"}[first == second])
		}
	}
	Equal(t, "another name of the default router", send("other.example", "any.example"), "201 replayed")
	Equal(t, "effects", a.Count("effects"), 4)
}

func TestUploadThatSpilledToDiskIsRemoved(t *testing.T) {
	a := newApp(t, idemecho.Config{})
	var spilled string
	a.respond = func(c echo.Context, _ *idempotency.Tx) error {
		Must(t, c.Request().ParseMultipartForm(1))
		file, err := c.Request().MultipartForm.File["scan"][0].Open()
		Must(t, err)
		spilled = file.(*os.File).Name()
		return errors.Join(file.Close(), c.NoContent(201))
	}
	body, contentType := upload(t, "100", "more than a byte")
	Equal(t, "status", a.post(body, "Content-Type", contentType).Code, 201)
	_, err := os.Stat(spilled)
	Equal(t, "the file is gone", errors.Is(err, os.ErrNotExist), true)
}

func TestInformationalStatusIsNotTheAnswer(t *testing.T) {
	for name, c := range map[string]struct {
		respond func(echo.Context) error
		want    string
		effects int
	}{
		"JSON":    {func(c echo.Context) error { return c.JSON(201, "made") }, "201, 201 replayed", 1},
		"refusal": {func(c echo.Context) error { return c.String(422, "no") }, "422, 422 replayed", 0},
		// Echo drops this status, so nothing can tell what the handler meant.
		"unseen refusal": {func(c echo.Context) error {
			c.Response().WriteHeader(422)
			_, err := c.Response().Write([]byte("no"))
			return err
		}, "500, 500", 0},
	} {
		t.Run(name, func(t *testing.T) {
			a := newApp(t, idemecho.Config{})
			a.respond = func(e echo.Context, _ *idempotency.Tx) error {
				e.Response().WriteHeader(http.StatusEarlyHints)
				return c.respond(e)
			}
			Equal(t, "twice", summary(a.post("{}"))+", "+summary(a.post("{}")), c.want)
			Equal(t, "effects", a.Count("effects"), c.effects)
		})
	}
}

func TestReturnedRefusalIsStoredAsEchoWritesIt(t *testing.T) {
	a := newApp(t, idemecho.Config{})
	for status, retry := range map[int]string{
		402: "402 replayed", 404: "404 replayed", 409: "409 replayed", 410: "410 replayed", 412: "412 replayed", 422: "422 replayed",
		400: "201", 401: "201", 403: "201", 429: "201", 503: "201",
	} {
		key := fmt.Sprint(status)
		a.respond = func(c echo.Context, tx *idempotency.Tx) error {
			_ = created(c, tx) // which is discarded
			return echo.NewHTTPError(status, "sold out")
		}
		first := a.post("{}", "Idempotency-Key", key)
		Equal(t, "the first", summary(first)+" "+first.Body.String(), key+` {"message":"sold out"}`+"\n")
		a.respond = created
		again := a.post("{}", "Idempotency-Key", key)
		Equal(t, "the retry of "+key, summary(again), retry)
		Equal(t, "it has the same body", again.Body.String() == first.Body.String(), retry != "201")
	}
	Equal(t, "effects", a.Count("effects"), 5)
}

func TestReturnedRefusalUndoesTheWritesHoweverItIsRendered(t *testing.T) {
	a := newApp(t, idemecho.Config{})
	a.echo.HTTPErrorHandler = func(_ error, c echo.Context) { _ = c.String(200, `{"ok": false}`) }
	a.respond = func(echo.Context, *idempotency.Tx) error { return echo.ErrConflict }
	Equal(t, "the answer", a.post("{}").Body.String(), `{"ok": false}`)
	Equal(t, "effects", a.Count("effects"), 0)
}
