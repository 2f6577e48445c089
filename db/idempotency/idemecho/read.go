package idemecho

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"mime"
	"mime/multipart"
	"net/http"
	"net/url"
	"os"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/sekali/sekali/db/idempotency"
)

// Read checks the request's key and body, and takes its fingerprint, all without
// touching the database. It returns the body, less a JSON byte-order mark, and
// leaves it readable from c too.
//
// The Key is empty if the request needs none: its method is not POST or PATCH, or
// it has none and [Config.KeyOptional] is set.
func (g *Guard) Read(c echo.Context) (req idempotency.Request, body []byte, err error) {
	r := c.Request()
	req = idempotency.Request{Scope: g.config.Scope(c), Endpoint: r.Method + " " + c.Path(), ID: requestID(c)}
	if req.Scope == "" {
		return req, nil, errors.New("idemecho: Scope returned an empty string")
	}
	if req.Key, err = g.key(r); err != nil {
		return req, nil, err
	}
	if body, err = g.readBody(c); err != nil {
		return req, nil, err
	}
	if r.Method == http.MethodPost || r.Method == http.MethodPatch || len(body) > 0 {
		var kind string
		var normal []byte
		if kind, body, normal, err = g.normalize(r.Header, body); err != nil {
			return req, nil, err
		}
		req.Fingerprint = idempotency.NewFingerprint(
			[]byte(r.Method), []byte(r.URL.EscapedPath()), []byte(sortForm(r.URL.RawQuery)), []byte(kind), normal)
	}
	r.Body, r.ContentLength = io.NopCloser(bytes.NewReader(body)), int64(len(body))
	return req, body, nil
}

// requestID returns what Echo's RequestID middleware set, which may be a client's own text.
func requestID(c echo.Context) string {
	id := c.Response().Header().Get(echo.HeaderXRequestID)
	return strings.ToValidUTF8(id[:min(len(id), idempotency.MaxKeyLength)], "")
}

func (g *Guard) readBody(c echo.Context) ([]byte, error) {
	r, limit := c.Request(), g.config.MaxBodySize
	var body []byte
	var err error
	if r.ContentLength <= limit {
		body, err = io.ReadAll(http.MaxBytesReader(c.Response().Writer, r.Body, limit))
	}
	_, overran := errors.AsType[*http.MaxBytesError](err)
	switch {
	case overran || r.ContentLength > limit || errors.Is(err, echo.ErrStatusRequestEntityTooLarge):
		return nil, fail(http.StatusRequestEntityTooLarge, "BODY_TOO_LARGE", fmt.Sprintf("The body is over the limit of %d bytes.", limit))
	case errors.Is(err, os.ErrDeadlineExceeded):
		return nil, fail(http.StatusRequestTimeout, "REQUEST_TIMEOUT", "The body did not arrive in time. Nothing was done.")
	case errors.Is(err, idempotency.ErrUnavailable): // from a middleware that rations uploads
		return nil, g.explain(c, err)
	case err != nil:
		return nil, fail(http.StatusBadRequest, "INVALID_REQUEST", "The body was cut short. Nothing was done.")
	case len(body) == 0 && r.ContentLength > 0:
		// Every request would have the same fingerprint, and get the first one's answer.
		return nil, errors.New("idemecho: a middleware has read the request's body and not put it back")
	}
	return body, nil
}

// normalize returns the form of body that is the same for each of its spellings, and names its kind.
func (g *Guard) normalize(header http.Header, body []byte) (kind string, clean, normal []byte, err error) {
	contentType := header.Get(echo.HeaderContentType)
	mediaType, params, _ := mime.ParseMediaType(contentType) // a malformed one is an unknown one
	encoding, charset := header.Get(echo.HeaderContentEncoding), strings.ToLower(params["charset"])
	plain := (encoding == "" || strings.EqualFold(encoding, "identity")) && (charset == "" || charset == "utf-8" || charset == "utf8")

	switch {
	case g.config.JSONOnly && (!plain || (mediaType != echo.MIMEApplicationJSON && contentType != "")):
		return "", nil, nil, fail(http.StatusUnsupportedMediaType, "UNSUPPORTED_MEDIA_TYPE",
			"Send the body uncompressed and in UTF-8, with the header Content-Type: application/json.")
	case g.config.JSONOnly, plain && len(body) > 0 && (mediaType == echo.MIMEApplicationJSON || strings.HasSuffix(mediaType, "+json")):
		body = bytes.TrimPrefix(body, []byte("\ufeff"))
		normal, err = idempotency.NormalizeJSON(body)
		if err == nil && g.config.JSONOnly && normal[0] != '{' {
			err = errors.New("it must be an object")
		}
		if err != nil {
			why := strings.TrimPrefix(err.Error(), "jsontext: ")
			return "", nil, nil, fail(http.StatusBadRequest, "INVALID_JSON", fmt.Sprintf("The body is not valid JSON: %.300s.", why))
		}
		return echo.MIMEApplicationJSON, body, normal, nil
	case plain && mediaType == echo.MIMEApplicationForm:
		return mediaType, body, []byte(sortForm(string(body))), nil
	case plain && mediaType == echo.MIMEMultipartForm:
		if normal, err = digestParts(body, params["boundary"]); err != nil {
			return "", nil, nil, fail(http.StatusBadRequest, "INVALID_REQUEST", "The body is not a valid multipart form.")
		}
		return mediaType, body, normal, nil
	case len(body) == 0:
		return "", body, nil, nil
	default:
		return mediaType + ";" + charset + ";" + encoding, body, body, nil
	}
}

// sortForm sorts a query or a form by name, keeping the order of a repeated name's values.
func sortForm(form string) string {
	values, err := url.ParseQuery(form)
	if err != nil {
		return form // sorting would drop the pairs that did not parse
	}
	return values.Encode()
}

// digestParts leaves out a multipart form's boundary, which clients draw afresh for each retry.
func digestParts(body []byte, boundary string) ([]byte, error) {
	var digests []byte
	for parts := multipart.NewReader(bytes.NewReader(body), boundary); ; {
		part, err := parts.NextPart()
		if err == io.EOF { //nolint:errorlint // a wrapped EOF is a form that was cut short
			return digests, nil
		}
		if err != nil {
			return nil, err
		}
		content, err := io.ReadAll(part)
		if err != nil {
			return nil, err
		}
		digest := idempotency.NewFingerprint([]byte(url.Values(part.Header).Encode()), content)
		digests = append(digests, digest[:]...)
	}
}
