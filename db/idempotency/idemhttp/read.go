package idemhttp

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"mime"
	"mime/multipart"
	"net/http"
	"net/url"
	"strings"

	"github.com/sekali/sekali/db/idempotency"
)

const mediaJSON, mediaProblem = "application/json", "application/problem+json"

// Read checks the request's key and body, and takes its fingerprint, all without
// touching the database. It returns the body, less a JSON byte-order mark, and
// leaves it readable from r too. Pass req to the engine even if req.Invalid is set.
// A form that a middleware has parsed is encoded again. If a middleware has taken any
// other body, the request fails.
//
// The Key is empty if the request has none and needs none. The ID is the response's
// X-Request-Id header, if a middleware has set that.
func (g *GuardOf[Tx]) Read(w http.ResponseWriter, r *http.Request) (req idempotency.Request, body []byte, err error) {
	req = idempotency.Request{Scope: g.config.Scope(r), Endpoint: g.config.Endpoint(r), ID: truncate(w.Header().Get("X-Request-Id"))}
	if req.Scope == "" {
		return req, nil, errors.New("idemhttp: Scope returned an empty string")
	}
	if g.config.Key == nil { // a request that lacks the header is refused unread
		if err = g.readKey(r, &req); err != nil {
			return req, nil, err
		}
	}
	if body, err = g.readBody(w, r); err != nil {
		return req, nil, err
	}
	var kind string
	var normal []byte
	if r.Method == http.MethodPost || r.Method == http.MethodPatch || len(body) > 0 {
		if kind, body, normal, err = g.normalize(r.Header, body); err != nil {
			return req, nil, err
		}
	}
	// Config's functions may parse a form, so each gets the body from its start, as the handler then does.
	rewind := func() *http.Request {
		r.Body, r.ContentLength = io.NopCloser(bytes.NewReader(body)), int64(len(body))
		return r
	}
	if g.config.Key != nil {
		if req.Key, err = g.chooseKey(rewind(), body); err != nil {
			return req, nil, err
		} else if req.Key != "" {
			req.FirstSent, req.Invalid = firstSent(r.Header.Get(HeaderFirstSent))
		}
	}
	query := sortForm(r.URL.RawQuery)
	if g.config.Fingerprint != nil {
		if normal, err = g.config.Fingerprint(rewind(), body); err != nil {
			return req, nil, badRequest(err)
		}
		query, kind = "", "chosen"
	}
	req.Fingerprint = idempotency.NewFingerprint([]byte(r.Method), []byte(r.URL.EscapedPath()), []byte(query), []byte(kind), normal)
	rewind()
	return req, body, nil
}

// badRequest answers an error of the caller's function with 400, unless it says how to answer it.
func badRequest(err error) error {
	if _, ok := errors.AsType[*Error](err); ok {
		return err
	}
	return NewError(http.StatusBadRequest, "INVALID_REQUEST", fmt.Sprintf("The request is not valid: %.300s.", err))
}

// normalize returns the form of body that is the same for each of its spellings, and names its kind.
func (g *GuardOf[Tx]) normalize(header http.Header, body []byte) (kind string, clean, normal []byte, err error) {
	contentType := header.Get("Content-Type")
	mediaType, params, _ := mime.ParseMediaType(contentType) // a malformed one is an unknown one
	encoding, charset := header.Get("Content-Encoding"), strings.ToLower(params["charset"])
	plain := (encoding == "" || strings.EqualFold(encoding, "identity")) && (charset == "" || charset == "utf-8" || charset == "utf8")

	switch {
	case g.config.JSONOnly && len(body) == 0: // an action that has nothing to say
		return mediaJSON, []byte("{}"), []byte("{}"), nil
	case g.config.JSONOnly && (!plain || (mediaType != mediaJSON && contentType != "")):
		return "", nil, nil, NewError(http.StatusUnsupportedMediaType, "UNSUPPORTED_MEDIA_TYPE",
			"Send the body uncompressed and in UTF-8, with the header Content-Type: application/json.")
	case g.config.JSONOnly, plain && len(body) > 0 && (mediaType == mediaJSON || strings.HasSuffix(mediaType, "+json")):
		body = bytes.TrimPrefix(body, []byte("\ufeff"))
		normal, err = idempotency.NormalizeJSON(body)
		if err == nil && g.config.JSONOnly && normal[0] != '{' {
			err = errors.New("it must be an object")
		}
		if err != nil {
			why := strings.TrimPrefix(err.Error(), "jsontext: ")
			return "", nil, nil, NewError(http.StatusBadRequest, "INVALID_JSON", fmt.Sprintf("The body is not valid JSON: %.300s.", why))
		}
		return mediaJSON, body, normal, nil
	case plain && mediaType == "application/x-www-form-urlencoded":
		return mediaType, body, []byte(sortForm(string(body))), nil
	case plain && mediaType == "multipart/form-data":
		if normal, err = digestParts(body, params["boundary"]); err != nil {
			return "", nil, nil, NewError(http.StatusBadRequest, "INVALID_REQUEST", "The body is not a valid multipart form.")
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

// digestParts leaves out a multipart form's boundary, which clients choose again for each retry.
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
