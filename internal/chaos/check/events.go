package check

import "fmt"

// checkEvents works out from the rows which events there must have been, and compares those delivered.
// Repeats under one id count as one.
func (v *verdict) checkEvents(deliveries []Delivery, b *books) {
	type event struct {
		tenant, kind string
		about        id
	}
	owed := map[event]int{}
	for _, r := range b.rows {
		switch r.Kind {
		case "order":
			owed[event{r.Tenant, "order.created", r.ID}]++
		case "item":
			owed[event{r.Tenant, "order.updated", r.ID}]++
		case "payment", "refund":
			owed[event{r.Tenant, r.Kind + ".created", r.ID}]++
			owed[event{r.Tenant, r.Kind + "." + r.Status, r.ID}]++
		}
		if r.Kind == "payment" && r.Parent != "" {
			owed[event{r.Tenant, "order.paying", r.Parent}]++
			owed[event{r.Tenant, map[string]string{"succeeded": "order.paid", "failed": "order.open"}[r.Status], r.Parent}]++
		}
	}

	bodies := map[string]string{}
	for _, d := range deliveries {
		first, repeat := bodies[d.ID]
		bodies[d.ID] = d.Body
		sent := parse(d.Body)
		e := event{d.Tenant, sent.Type, idOf(sent.Data.ID)}
		switch {
		case !d.Signed || sent.ID != d.ID || (repeat && first != d.Body):
			v.add(Wrong, fmt.Sprintf("the delivery %+v is badly signed, or differs under its id", d))
		case repeat:
		case passing[e.kind] != "" && b.find(passing[e.kind], e.about).Tenant == e.tenant:
		default:
			owed[e]--
		}
	}
	for e, n := range owed {
		if n > 0 {
			v.add(Lost, fmt.Sprintf("the event %v was not delivered", e))
		}
		if n < 0 {
			v.add(Unbidden, fmt.Sprintf("the event %v was delivered for no change", e))
		}
	}
}

// passing has the events that leave no trace in a final row, with the kind of that row.
var passing = map[string]string{"payment.pending": "payment", "payment.needs_review": "payment", "refund.needs_review": "refund"}
