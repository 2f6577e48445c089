package check

import (
	"fmt"
	"slices"
	"strings"
)

// checkDeliveries compares what each webhook endpoint got with its tenant's feed. An event may be delivered again.
func (v *verdict) checkDeliveries(deliveries []Delivery, feeds map[string][]Event, steps []clockStep, b *books) {
	type name struct{ tenant, endpoint string }
	endpoints, got := map[name]*row{}, map[*row]map[Event]bool{}
	for _, r := range b.rows {
		if r.Kind == "webhook_endpoint" {
			endpoints[name{r.Tenant, r.Key}], got[r] = r, map[Event]bool{}
		}
	}
	unknown := map[string]map[Event]bool{} // by tenant, the delivered events that have not been found in its feed
	for _, d := range deliveries {
		endpoint := endpoints[name{d.Tenant, d.Endpoint}]
		if endpoint == nil || !d.Signed || !endpoint.takes(d.Event) {
			v.add(Wrong, fmt.Sprintf("%s was badly signed, or not for the endpoint: %+v", d.Event.ID, d))
			continue
		}
		if unknown[d.Tenant] == nil {
			unknown[d.Tenant] = map[Event]bool{}
		}
		got[endpoint][d.Event], unknown[d.Tenant][d.Event] = true, true
	}
	for tenant, events := range unknown {
		for _, e := range feeds[tenant] {
			delete(events, e)
		}
		for e := range events {
			v.add(Unexpected, fmt.Sprintf("%s was delivered to %s, and its feed does not have %+v", e.ID, tenant, e))
		}
	}
	for _, endpoint := range endpoints {
		if endpoint.Status == "deleted" { // that stops what is waiting too
			continue
		}
		var since int64 // the operator's is as old as its tenant
		if endpoint.maker != nil {
			answer, _ := endpoint.maker.Answer()
			since = latestShown(steps, answer.Received).UnixMicro()
		}
		feed := feeds[endpoint.Tenant]
		if i := slices.IndexFunc(feed, func(e Event) bool { return e.at > since && endpoint.takes(e) && !got[endpoint][e] }); i >= 0 {
			v.add(Lost, fmt.Sprintf("%s was not sent all of its events, such as %+v", endpoint, feed[i]))
		}
	}
}

// takes reports whether an endpoint's filter matches an event that is not about the endpoint itself.
func (r *row) takes(e Event) bool {
	return e.about != r.ID && slices.ContainsFunc(r.EventTypes, func(filter string) bool {
		prefix, isWildcard := strings.CutSuffix(filter, "*")
		return filter == e.Type || (isWildcard && strings.HasPrefix(e.Type, prefix))
	})
}
