package main

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/sekali/sekali/internal/pace"
	"github.com/sekali/sekali/internal/tools/chaos/check"
)

const feedPage = 200

// follow reads a tenant's feed through the faults, until the run is over.
func (r *rig) follow(ctx context.Context, t *tenant, over *atomic.Bool) (err error) {
	for err == nil && !over.Load() && ctx.Err() == nil {
		var read int
		if read, err = r.readNextPage(ctx, t, 1); read < feedPage {
			pace.Sleep(ctx, 200*time.Millisecond)
		}
	}
	return err
}

// catchUp reads the rest of each tenant's feed.
func (r *rig) catchUp(ctx context.Context) (err error) {
	for _, t := range r.tenants {
		for read := feedPage; read > 0 && err == nil; {
			read, err = r.readNextPage(ctx, t, 0)
		}
	}
	return err
}

// readNextPage records the events after the tenant's cursor, and returns their number.
func (r *rig) readNextPage(ctx context.Context, t *tenant, waitSeconds int) (int, error) {
	events, next, err := r.readFeed(ctx, t, t.cursor, waitSeconds)
	if err == nil {
		r.history.Follow(t.name, events...)
		t.cursor = next
	}
	return len(events), err
}

func (r *rig) readFeed(ctx context.Context, t *tenant, cursor string, waitSeconds int) (events []check.Event, next string, err error) {
	path := fmt.Sprintf("/v1/feed?limit=%d&wait=%d", feedPage, waitSeconds)
	if cursor != "" {
		path += "&cursor=" + cursor
	}
	for _, reply := range r.retryUntilFinal(ctx, t, &check.Intent{Method: http.MethodGet, Path: path}, "") {
		switch reply.Status {
		case 0, http.StatusServiceUnavailable:
		case http.StatusOK:
			var page struct {
				Data []json.RawMessage
				Next string `json:"next_cursor"`
			}
			err := json.Unmarshal([]byte(reply.Body), &page)
			for _, event := range page.Data {
				events = append(events, check.ParseEvent(event))
			}
			return events, page.Next, err
		default:
			return nil, "", fmt.Errorf("%s's feed answered %d %s", t.name, reply.Status, reply.Body)
		}
	}
	return nil, "", fmt.Errorf("%s's feed gave no answer", t.name)
}
