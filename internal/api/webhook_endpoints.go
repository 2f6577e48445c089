package api

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/uuid"
	"github.com/labstack/echo/v4"

	"github.com/sekali/sekali/db/idempotency"
	"github.com/sekali/sekali/db/ledger"
	"github.com/sekali/sekali/db/paydb"
	"github.com/sekali/sekali/internal/event"
	"github.com/sekali/sekali/internal/id"
	"github.com/sekali/sekali/internal/wire"
)

const (
	maxURL        = 2048
	maxEventTypes = 100
)

func readURL(f fields) string {
	url := f.text("url", maxURL)
	if url != "" {
		f.check("url", event.CheckURL(url))
	}
	return url
}

// readEventTypes returns them sorted, so that two requests for the same ones match.
func readEventTypes(f fields) (types []string) {
	var elements []jsontext.Value
	if value := f.take("event_types", "[", "an array"); value == nil || json.Unmarshal(value, &elements) != nil {
		return nil
	}
	if len(elements) == 0 || len(elements) > maxEventTypes {
		f.reject("event_types", fmt.Sprintf(`must have 1 to %d elements; ["*"] is every type`, maxEventTypes))
		return nil
	}
	known := wire.EventTypes()
	for i, element := range elements {
		text := unquote(element)
		resource, isWildcard := strings.CutSuffix(text, ".*")
		if text != "*" && !slices.Contains(known, text) && (!isWildcard || !wire.HasEvents(resource)) {
			f.reject(fmt.Sprintf("event_types[%d]", i), `must be a type of event such as "payment.succeeded", all of a resource's such as "payment.*", or "*"; /docs lists the types`)
		}
		types = append(types, text)
	}
	slices.Sort(types)
	return slices.Compact(types)
}

func findEndpoint(ctx context.Context, q *paydb.Queries, tenant string, endpointID uuid.UUID) (wire.WebhookEndpoint, error) {
	found, err := q.GetWebhookEndpoint(ctx, paydb.GetWebhookEndpointParams{TenantID: tenant, ID: endpointID})
	return wire.ShowWebhookEndpoint(found), wire.IfMissing(err, "id", id.WebhookEndpoint, endpointID)
}

func (s *server) createEndpoint(c echo.Context) error {
	r, err := s.read(c)
	if err != nil {
		return err
	}
	params := paydb.CreateWebhookEndpointParams{TenantID: r.tenant, ID: id.New(), URL: readURL(r.fields), EventTypes: []string{"*"}, Secret: event.NewSecret()}
	if r.has("event_types") {
		params.EventTypes = readEventTypes(r.fields)
	}
	params.Reference, params.Metadata = r.reference(), r.metadata()
	result, err := s.Engine.Do(c.Request().Context(), r.checked(), func(ctx context.Context, tx *idempotency.Tx) (idempotency.Answer, error) {
		q := paydb.New(tx)
		if err := ledger.Check(q.CreateWebhookEndpoint(ctx, params)); err != nil {
			return refuse(err)
		}
		body, err := findEndpoint(ctx, q, r.tenant, params.ID)
		if err != nil {
			return idempotency.Answer{}, err
		}
		body.Secret = params.Secret
		return created("/v1/webhook-endpoints/"+body.ID, body)
	})
	return s.respond(c, result, err)
}

func (s *server) updateEndpoint(c echo.Context) error {
	r, err := s.read(c)
	if err != nil {
		return err
	}
	params := paydb.UpdateWebhookEndpointParams{TenantID: r.tenant, ID: id.WebhookEndpoint.Parse(c.Param("id"))}
	if r.has("url") {
		params.URL = new(readURL(r.fields))
	}
	if r.has("event_types") {
		params.EventTypes = readEventTypes(r.fields)
	}
	if r.has("disabled") {
		if params.DisabledReason = new(event.Enabled); r.flag("disabled") {
			params.DisabledReason = new(event.DisabledOnRequest)
		}
	}
	if r.has("metadata") {
		params.Metadata = r.metadata()
	}
	result, err := s.Engine.Do(c.Request().Context(), r.checked(), func(ctx context.Context, tx *idempotency.Tx) (idempotency.Answer, error) {
		q := paydb.New(tx)
		if err := q.UpdateWebhookEndpoint(ctx, params); err != nil {
			return idempotency.Answer{}, err
		}
		return wire.OrRefusal(answerWithEndpoint(ctx, q, r.tenant, params.ID))
	})
	return s.respond(c, result, err)
}

func answerWithEndpoint(ctx context.Context, q *paydb.Queries, tenant string, endpointID uuid.UUID) (idempotency.Answer, error) {
	body, err := findEndpoint(ctx, q, tenant, endpointID)
	if err != nil {
		return idempotency.Answer{}, err
	}
	return render(http.StatusOK, body)
}

func (s *server) getEndpoint(c echo.Context) error {
	answer, err := answerWithEndpoint(c.Request().Context(), s.queries(c), tenantOf(c), id.WebhookEndpoint.Parse(c.Param("id")))
	return s.respond(c, idempotency.Result{Answer: answer}, err)
}

func (s *server) deleteEndpoint(c echo.Context) error {
	params := paydb.DeleteWebhookEndpointParams{TenantID: tenantOf(c), ID: id.WebhookEndpoint.Parse(c.Param("id"))}
	result, err := s.transact(c, func(ctx context.Context, tx *idempotency.Tx) (idempotency.Answer, error) {
		if err := ledger.Check(paydb.New(tx).DeleteWebhookEndpoint(ctx, params)); err != nil {
			return idempotency.Answer{}, wire.Explain(err, wire.Field{Name: "id", ID: params.ID})
		}
		return render(http.StatusOK, struct {
			ID      string `json:"id"`
			Deleted bool   `json:"deleted"`
		}{id.WebhookEndpoint.Format(params.ID), true})
	})
	return s.respond(c, result, err)
}

// listEndpoints reads all of the tenant's, which are few, and filters them here.
func (s *server) listEndpoints(c echo.Context) error {
	return listResources(s, c, id.WebhookEndpoint, func(ctx context.Context, q *paydb.Queries, p *page) ([]wire.WebhookEndpoint, error) {
		all, err := q.ListWebhookEndpoints(ctx, p.tenant)
		reference, status := p.text("reference"), p.text("status")
		return wire.ShowAll(slices.DeleteFunc(all, func(w paydb.WebhookEndpoint) bool {
			return slices.Compare(w.ID[:], p.before[:]) >= 0 || w.CreatedAt.Before(p.created.from) || !w.CreatedAt.Before(p.created.before) ||
				(reference != nil && (w.Reference == nil || *w.Reference != *reference)) || (status != nil && wire.EndpointStatus(w) != *status)
		}), wire.ShowWebhookEndpoint), err
	}, oneOf("status", wire.EndpointEnabled, wire.EndpointDisabled))
}
