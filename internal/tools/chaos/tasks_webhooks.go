package main

import "fmt"

// filters has the event_types of the endpoints that each tenant keeps. Some overlap, and none takes every transfer.
var filters = []string{
	`["payout.*","hold.expired","payment.succeeded"]`,
	`["adjustment.*","reversal.created","refund.succeeded","payment.failed"]`,
	`["webhook_endpoint.created","order.paid","payment.succeeded"]`,
}

// subscribe adds a webhook endpoint. Once the tenant has those that it keeps, it adds one only to delete it.
func (s *shopper) subscribe() {
	n := int(s.tenant.endpoints.Add(1)) - 1
	name := s.key()
	in := s.create("/v1/webhook-endpoints", fmt.Sprintf(`"url":"%s/%s/%s","event_types":%s`, s.receiver.url, s.tenant.name, name, filters[n%len(filters)]))
	endpoint := s.send(in)
	if endpoint.ID == "" {
		return
	}
	s.receiver.register(s.tenant.name+"/"+name, subscription{s.tenant.name, in.Key, endpoint.Secret})
	if n >= len(filters) {
		s.remove(in, endpoint.ID)
	}
}
