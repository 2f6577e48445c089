package wire

import (
	"context"
	"fmt"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/sekali/sekali/db/paydb"
	"github.com/sekali/sekali/internal/id"
)

// Event is an event as it is listed and delivered. Its members are those that
// Standard Webhooks recommends, and the id and created_at of every resource.
type Event struct {
	ID        string         `json:"id"`
	Type      string         `json:"type"`
	Timestamp Time           `json:"timestamp"`
	CreatedAt Time           `json:"created_at"`
	Data      jsontext.Value `json:"data"`
}

// ShowEvents returns the wire forms of one tenant's events, with a query for each kind of resource that needs one.
func ShowEvents(ctx context.Context, q *paydb.Queries, events ...paydb.Event) ([]Event, error) {
	bodies, places := make([]Event, len(events)), map[string][]int{}
	for i, e := range events {
		bodies[i] = Event{ID: id.Event.Format(e.ID), Type: e.Type, Timestamp: Time(e.CreatedAt), CreatedAt: Time(e.CreatedAt)}
		resource := resourceOf(e.Type)
		if e.Data == nil && resource != "transfer" {
			resource = ""
		}
		places[resource] = append(places[resource], i)
	}
	for resource, places := range places {
		show := eventResources[resource].show
		if resource == "" {
			show = showSummaries
		} else if show == nil { // a later release wrote it, and an event must not be shown without its data
			return nil, fmt.Errorf("this release cannot show the events of a %s", resource)
		}
		data, err := show(ctx, q, ShowAll(places, func(i int) paydb.Event { return events[i] }))
		if err != nil {
			return nil, err
		}
		for i, place := range places {
			bodies[place].Data = data[i]
		}
	}
	return bodies, nil
}

// RenderEvents returns the JSON of one tenant's events. If they are large it returns only the first ones.
func RenderEvents(ctx context.Context, q *paydb.Queries, events []paydb.Event) ([]jsontext.Value, error) {
	bodies, err := ShowEvents(ctx, q, events[:Fit(events, MaxItemsPerPage, PartsOf)]...)
	if err != nil {
		return nil, err
	}
	values, err := marshalAll(bodies)
	for i, size := 0, 0; i < len(values); i++ {
		if size += len(values[i]); size >= MaxPageSize {
			return values[:i+1], err
		}
	}
	return values, err
}
