package api

import (
	"io"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/sekali/sekali/db/idempotency"
)

// A large body takes many times its size to parse, so only a few are served at once.
const (
	largeBody      = 32 << 10
	maxLargeBodies = 8
	largeBodyWait  = 5 * time.Second
)

// rationUploads bounds the memory that bodies take, however many connections send them.
func rationUploads() echo.MiddlewareFunc {
	slots := make(chan struct{}, maxLargeBodies)
	return func(next echo.HandlerFunc) echo.HandlerFunc {
		return func(c echo.Context) error {
			r := c.Request()
			if r.ContentLength >= 0 && r.ContentLength <= largeBody {
				return next(c)
			}
			body := &rationedBody{ReadCloser: r.Body, slots: slots}
			defer func() {
				if r.Body = body.ReadCloser; body.holding {
					<-slots
				}
			}()
			r.Body = body
			return next(c)
		}
	}
}

// rationedBody takes a slot once it has proved large, since a chunked body does not say beforehand.
type rationedBody struct {
	io.ReadCloser
	slots   chan struct{}
	read    int
	holding bool
}

func (b *rationedBody) Read(p []byte) (int, error) {
	if b.read > largeBody && !b.holding {
		select {
		case b.slots <- struct{}{}:
			b.holding = true
		case <-time.After(largeBodyWait):
			return 0, idempotency.ErrUnavailable
		}
	}
	n, err := b.ReadCloser.Read(p)
	b.read += n
	return n, err
}
