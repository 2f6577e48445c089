// Package idemhttp makes net/http handlers idempotent with an [idempotency.Engine], or with idemsql's.
// It works with [http.ServeMux], chi and any other router of such handlers.
//
// POST and PATCH need an Idempotency-Key. PUT and DELETE honour one if they have it,
// and other methods ignore it.
//
// [GuardOf.Wrap] is all that most routes need. For a call to another service there is [HandleOutside]. A route that
// uses [idempotency.Group] or [idempotency.External] itself calls [GuardOf.Read], the engine and [GuardOf.Respond].
package idemhttp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"time"

	"golang.org/x/net/http/httpguts"

	"github.com/sekali/sekali/db/idempotency"
)

// The headers of the protocol.
const (
	HeaderKey               = "Idempotency-Key"
	HeaderFirstSent         = "Repeatability-First-Sent"
	HeaderReplayed          = "Idempotent-Replayed"
	HeaderExpires           = "Idempotency-Expires"
	HeaderOriginalRequestID = "Original-Request-Id"
)

// Config holds a guard's options. Only Scope is required.
type Config struct {
	// Scope returns whose keys these are: the authenticated tenant, user or
	// account. There is no default, since in a shared scope one caller could
	// replay another's answer. A result that is empty, or over 255 bytes, fails
	// the request with a 500.
	Scope func(*http.Request) string
	// Endpoint names the request's operation. Keys are stored under it, so a route
	// must keep its name. The default is the method and the route's pattern, such as
	// "PUT /carts/{id}", with any prefix that [http.StripPrefix] has removed. The path
	// is used if [http.Request.Pattern] is empty or matches a whole subtree.
	Endpoint func(*http.Request) string
	// Key takes the key from somewhere other than the Idempotency-Key header, such as a webhook's event id from its
	// body. An error that is not an [*Error] is answered with 400. An empty key is a missing one.
	Key func(r *http.Request, body []byte) (string, error)
	// Fingerprint returns what a retry must repeat, in place of the query and the body. The method and the path must
	// always match. Its errors are as Key's. Return nil to replay whatever has the same key.
	Fingerprint func(r *http.Request, body []byte) ([]byte, error)
	// Retention overrides the engine's for these routes.
	Retention time.Duration
	// MismatchStatus answers a key that is reused for another request: 422, the
	// default, or 409.
	MismatchStatus int
	// MinKeyLength and MaxKeyLength bound a key. The defaults are 1 and 255.
	MinKeyLength, MaxKeyLength int
	// KeyOptional runs a request that has no key, unprotected, instead of refusing it.
	KeyOptional bool
	// KeepHeaders lists the headers to replay besides Content-Type,
	// Content-Encoding and Location. Set-Cookie cannot be one.
	KeepHeaders []string
	// MaxBodySize bounds a request's body, in bytes. The default is 1 MiB.
	MaxBodySize int64
	// JSONOnly refuses any body but one uncompressed JSON object. An empty body counts as {}.
	JSONOnly bool
	// WriteError answers the errors of a route from [GuardOf.Wrap]. The default is [WriteError].
	WriteError func(http.ResponseWriter, *http.Request, error)
}

// Engine is what a guard needs of an engine whose transactions have the type Tx. [idempotency.Engine] and
// idemsql.Engine have it.
type Engine[Tx any] interface {
	Do(context.Context, idempotency.Request, func(context.Context, Tx) (idempotency.Answer, error)) (idempotency.Result, error)
	Transact(ctx context.Context, scope string, fn func(context.Context, Tx) error) error
}

// RetainingEngine is an [Engine] of the type E that can make another with a different retention.
type RetainingEngine[Tx, E any] interface {
	comparable
	Engine[Tx]
	WithRetention(time.Duration) (E, error)
}

// GuardOf applies one [Config] to any number of routes, whose handlers get a transaction of the type Tx.
type GuardOf[Tx any] struct {
	engine Engine[Tx]
	config Config
	// outsideRoutes has the endpoints of the routes that [HandleOutside] has added.
	outsideRoutes sync.Map
}

// Guard is the guard of an [idempotency.Engine].
type Guard = GuardOf[*idempotency.Tx]

// New returns a guard, or an error that names the option at fault. With an [idempotency.Engine] its handlers get an
// [*idempotency.Tx], and with an idemsql.Engine a *sql.Tx.
func New[Tx any, E RetainingEngine[Tx, E]](engine E, config Config) (*GuardOf[Tx], error) {
	config.MismatchStatus = cmp.Or(config.MismatchStatus, http.StatusUnprocessableEntity)
	config.MinKeyLength = cmp.Or(config.MinKeyLength, 1)
	config.MaxKeyLength = cmp.Or(config.MaxKeyLength, idempotency.MaxKeyLength)
	config.MaxBodySize = cmp.Or(config.MaxBodySize, 1<<20)
	if config.Endpoint == nil {
		config.Endpoint = endpointOf
	}
	if config.WriteError == nil {
		config.WriteError = WriteError
	}
	if engine == *new(E) {
		return nil, errors.New("idemhttp: the engine is nil")
	}
	if err := config.validate(); err != nil {
		return nil, fmt.Errorf("idemhttp: %w", err)
	}
	if config.Retention != 0 {
		var err error
		if engine, err = engine.WithRetention(config.Retention); err != nil {
			return nil, err
		}
	}
	config.KeepHeaders = append([]string{"Content-Encoding"}, config.KeepHeaders...)
	return &GuardOf[Tx]{engine: engine, config: config}, nil
}

func (c Config) validate() error {
	switch {
	case c.Scope == nil:
		return errors.New("a Scope is required: it says whose keys these are")
	case c.MismatchStatus != http.StatusUnprocessableEntity && c.MismatchStatus != http.StatusConflict:
		return fmt.Errorf("MismatchStatus is %d; it must be 422 or 409", c.MismatchStatus)
	case c.MaxKeyLength < 1 || c.MaxKeyLength > idempotency.MaxKeyLength:
		return fmt.Errorf("MaxKeyLength is %d; it must be from 1 to %d", c.MaxKeyLength, idempotency.MaxKeyLength)
	case c.MinKeyLength < 1 || c.MinKeyLength > c.MaxKeyLength:
		return fmt.Errorf("MinKeyLength is %d; it must be from 1 to MaxKeyLength, %d", c.MinKeyLength, c.MaxKeyLength)
	case c.MaxBodySize < 0:
		return fmt.Errorf("MaxBodySize is %d; it must be positive", c.MaxBodySize)
	}
	for _, name := range c.KeepHeaders {
		if !httpguts.ValidHeaderFieldName(name) || http.CanonicalHeaderKey(name) == "Set-Cookie" {
			return fmt.Errorf("KeepHeaders has %q, which is not a header that can be replayed", name)
		}
	}
	return nil
}
