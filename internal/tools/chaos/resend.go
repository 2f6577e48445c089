package main

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/sekali/sekali/internal/tools/chaos/check"
)

// resender follows "The client's steps" in docs/restore.md for one tenant. It knows only what a client would.
type resender struct {
	*shopper
	// newIDs has the id that each lost resource has now. It is empty if the resource was not made again.
	newIDs map[string]string
	// endedBy has the action that ended a hold or a payment: a capture, a void or a cancel.
	endedBy map[string]string
	counts  map[string]int
}

// resendAll has each tenant go through its requests, and prints what became of them.
func (r *rig) resendAll(ctx context.Context, requests []check.Request) error {
	var group errgroup.Group
	var resenders []*resender
	for _, t := range r.tenants {
		s := &resender{r.newShopper(ctx, t, "resender", 0), map[string]string{}, map[string]string{}, map[string]int{}}
		resenders = append(resenders, s)
		group.Go(func() error {
			return s.run(slices.DeleteFunc(slices.Clone(requests), func(request check.Request) bool { return request.Tenant != t.name }))
		})
	}
	err, counts := group.Wait(), map[string]int{}
	for _, s := range resenders {
		for name, n := range s.counts {
			counts[name] += n
		}
	}
	for _, name := range slices.Sorted(maps.Keys(counts)) {
		fmt.Printf("%7d %s\n", counts[name], name)
	}
	return err
}

// step is a request to go through. One that had no final answer comes after all that had.
type step struct {
	answered time.Time
	do       func()
}

func (s *resender) run(requests []check.Request) error {
	if reply := s.get("/v1/feed?cursor=" + s.tenant.cursor); reply.Code() != "CURSOR_UNKNOWN" {
		return fmt.Errorf("%s's cursor from after the backup got %d %.200s", s.tenant.name, reply.Status, reply.Body)
	}
	s.tenant.cursor = ""

	var steps []step
	now := time.Now()
	for _, request := range requests {
		if parts := strings.Split(request.Path, "/"); len(parts) == 5 && request.Answer.Status == http.StatusOK { // /v1/holds/{id}/void
			s.endedBy[parts[3]] = parts[4]
		}
		steps = append(steps, step{cmp.Or(request.Answer.Received, now), func() { s.counts[s.goThrough(request)]++ }})
		if len(request.Deletes) == 0 {
			continue
		}
		switch last := request.Deletes[len(request.Deletes)-1]; {
		case !last.Final():
			steps = append(steps, step{now, func() { s.deleteAgain(request) }})
		case last.Status != http.StatusUnprocessableEntity:
			steps = append(steps, step{last.Received, func() { s.deleteAgain(request) }})
		}
	}
	slices.SortStableFunc(steps, func(a, b step) int { return a.answered.Compare(b.answered) })
	for i := 0; i < len(steps) && s.err == nil; i++ {
		steps[i].do()
	}
	s.voidOpenHolds()
	return s.err
}

// goThrough does what the runbook's table says of a request, and returns what that was.
func (s *resender) goThrough(request check.Request) string {
	old, _ := resourceOf(request.Answer) // it has been read before
	path, hasPath := s.withNewIDs(request.Path)
	body, hasBody := s.withNewIDs(request.Body)
	if request.Answer.Status >= http.StatusBadRequest {
		return "not resent: refused or declined"
	}
	if old.ID != "" && s.survived(request, old) {
		return "not resent: in the backup"
	}
	creates := old.ID != "" && !anyID.MatchString(request.Path)
	if creates {
		s.newIDs[old.ID] = ""
	}
	switch {
	case creates && s.endedBy[old.ID] == "cancel":
		return "not resent: cancelled since"
	case request.Abandoned:
		return "not resent: its client has gone"
	case !hasPath || !hasBody:
		return "not resent: it depends on one that was not made again"
	}

	request.Path, request.Body = path, body
	endpoint := endpointPath(s.receiver, body)
	s.receiver.subscriptions.Delete(endpoint) // its secret may change
	answer := s.resend(request.Intent)
	if answer.Status == http.StatusBadRequest && s.endedBy[old.ID] == "capture" {
		request.Body = strings.Replace(body, request.Expires.Format(time.RFC3339Nano), time.Now().Add(time.Hour).Format(time.RFC3339), 1)
		answer = s.resend(request.Intent)
	}
	made, err := resourceOf(answer)
	if s.err = cmp.Or(s.err, err); creates {
		s.newIDs[old.ID] = made.ID
	}
	if made.Secret != "" {
		s.receiver.register(endpoint, subscription{s.tenant.name, request.Key, made.Secret})
	}
	switch {
	case request.Answer.Status == 0:
		return "resent: it had no final answer"
	case made.ID == "":
		return fmt.Sprintf("resent, and refused: %s %s", anyID.ReplaceAllString(path, "{id}"), answer.Code())
	case answer.Replayed:
		return "resent, and replayed"
	}
	return "resent, and done again"
}

func (s *resender) resend(in *check.Intent) check.Reply {
	replies := s.retryUntilFinal(s.ctx, s.tenant, in, in.Body)
	in.Record(replies...)
	return s.final(replies)
}

// survived asks whether the books still have what a request did.
func (s *resender) survived(request check.Request, old resource) bool {
	collection := strings.Join(strings.Split(request.Path, "/")[:3], "/")
	reply := s.get(collection + "/" + old.ID)
	now, _ := resourceOf(reply) // anything else is as good as lost
	switch {
	case reply.Status != http.StatusOK || strings.HasSuffix(request.Path, "/cancel"):
		return false
	case request.Method == http.MethodPatch:
		return strings.Contains(reply.Body, `"`+request.Key+`"`)
	case anyID.MatchString(request.Path): // a capture or a void
		return now.Status == old.Status
	}
	return true
}

func (s *resender) deleteAgain(maker check.Request) {
	old, _ := resourceOf(maker.Answer)
	if id, exists := s.withNewIDs(old.ID); exists {
		s.remove(maker.Intent, id)
	}
}

// voidOpenHolds ends the holds of the tasks that the loss interrupted.
func (s *resender) voidOpenHolds() {
	var page struct{ Data []resource }
	for more := true; more && s.err == nil; more = len(page.Data) > 0 {
		s.read("/v1/holds?status=held", &page)
		for _, hold := range page.Data {
			s.send(s.act("/v1/holds/"+hold.ID+"/void", ""))
		}
	}
}

var anyID = regexp.MustCompile(`\b[a-z]+_[0-9a-z]{26}\b`)

// withNewIDs replaces the ids of lost resources, and reports whether each has been made again.
func (s *resender) withNewIDs(text string) (_ string, complete bool) {
	complete = true
	replaced := anyID.ReplaceAllStringFunc(text, func(old string) string {
		id, lost := s.newIDs[old]
		complete = complete && (!lost || id != "")
		return cmp.Or(id, old)
	})
	return replaced, complete
}

// endpointPath returns where the receiver takes the events of the webhook endpoint that a body asks for, if it does.
func endpointPath(r *receiver, body string) string {
	var asked struct{ URL string }
	_ = json.Unmarshal([]byte(body), &asked) // the harness wrote it
	return strings.TrimPrefix(asked.URL, r.url+"/")
}
