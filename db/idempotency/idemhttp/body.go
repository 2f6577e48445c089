package idemhttp

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"mime"
	"mime/multipart"
	"net/http"
	"os"
	"slices"
)

// readBody returns the whole body, or fails. With only a part of it, different requests would have one
// fingerprint, and get the first one's answer.
func (g *GuardOf[Tx]) readBody(w http.ResponseWriter, r *http.Request) (body []byte, err error) {
	limit := g.config.MaxBodySize
	if r.ContentLength <= limit {
		body, err = io.ReadAll(http.MaxBytesReader(w, r.Body, limit))
	}
	_, overran := errors.AsType[*http.MaxBytesError](err)
	switch {
	case overran || r.ContentLength > limit:
		return nil, tooLarge(limit)
	case errors.Is(err, os.ErrDeadlineExceeded):
		return nil, NewError(http.StatusRequestTimeout, "REQUEST_TIMEOUT", "The body did not arrive in time. Nothing was done.")
	case err != nil:
		return nil, &Error{Problem: NewProblem(http.StatusBadRequest, "INVALID_REQUEST", "The body was cut short. Nothing was done."), Cause: err}
	case r.ContentLength >= 0 && int64(len(body)) >= r.ContentLength:
		return body, nil
	case r.MultipartForm != nil || len(r.PostForm) > 0 && len(body) == 0:
		return encodeParsedForm(r, limit)
	case r.ContentLength > 0:
		return nil, errors.New("idemhttp: a middleware has read the request's body, and has not put back as much as its ContentLength")
	case len(body) == 0:
		return nil, NewError(http.StatusLengthRequired, "LENGTH_REQUIRED",
			"The body is empty, or the server had read it already. Send a Content-Length header. Nothing was done.")
	}
	return body, nil
}

func tooLarge(limit int64) error {
	return NewError(http.StatusRequestEntityTooLarge, "BODY_TOO_LARGE", fmt.Sprintf("The body is over the limit of %d bytes.", limit))
}

// encodeParsedForm returns a body for the form that a middleware has parsed, as a CSRF check does.
func encodeParsedForm(r *http.Request, limit int64) (body []byte, err error) {
	if r.MultipartForm == nil {
		body = []byte(r.PostForm.Encode())
	} else {
		_, params, _ := mime.ParseMediaType(r.Header.Get("Content-Type")) // it has been parsed once
		body, err = encodeParts(r.MultipartForm, params["boundary"], limit)
	}
	switch {
	case err != nil:
		return nil, err
	case r.ContentLength < 0 && int64(len(body)) > limit: // any other has been measured as it was sent
		return nil, tooLarge(limit)
	}
	return body, nil
}

// encodeParts writes a form's values and then its files, each in the order of their names.
func encodeParts(form *multipart.Form, boundary string, limit int64) ([]byte, error) {
	if len(form.Value)+len(form.File) == 0 {
		return nil, errors.New("idemhttp: a middleware has read the request's multipart form, and kept none of it")
	}
	var body bytes.Buffer
	parts := multipart.NewWriter(&body)
	err := parts.SetBoundary(boundary)
	for _, name := range slices.Sorted(maps.Keys(form.Value)) {
		for _, value := range form.Value[name] {
			err = errors.Join(err, parts.WriteField(name, value))
		}
	}
	var filesSize int64
	for _, name := range slices.Sorted(maps.Keys(form.File)) {
		for _, file := range form.File[name] {
			if filesSize += file.Size; filesSize > limit {
				return nil, tooLarge(limit)
			}
			err = errors.Join(err, copyFile(parts, file))
		}
	}
	err = errors.Join(err, parts.Close())
	return body.Bytes(), err
}

func copyFile(parts *multipart.Writer, file *multipart.FileHeader) error {
	content, err := file.Open()
	if err != nil {
		return err
	}
	defer content.Close()
	part, err := parts.CreatePart(file.Header)
	if err != nil {
		return err
	}
	_, err = io.Copy(part, content)
	return err
}
