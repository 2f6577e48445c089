package main

import (
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
)

func TestEveryRouteHasASmallAndALargeInput(t *testing.T) {
	spec, err := openapi3.NewLoader().LoadFromFile("../../api/openapi.yaml")
	if err != nil {
		t.Fatal(err)
	}
	rows := map[string]int{}
	for _, w := range workloads {
		rows[w.name]++
	}
	for path, item := range spec.Paths.Map() {
		want := 2
		if path == "/healthz" || path == "/readyz" { // They take no input.
			want = 1
		}
		for method := range item.Operations() {
			if got := rows["`"+method+" "+path+"`"]; got != want {
				t.Errorf("%s %s has %d rows in routeWorkloads, and needs %d", method, path, got, want)
			}
		}
	}
}
