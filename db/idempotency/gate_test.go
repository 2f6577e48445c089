package idempotency

import (
	"fmt"
	"testing"
)

func TestBusyScopesLeaveRoomForOthers(t *testing.T) {
	g := newGate(4)
	fill := func(scope, endpoint string) (n int) {
		for g.admit(laneID{scope, endpoint}) {
			n++
		}
		return n
	}
	got := fmt.Sprint(fill("busy", "a"), fill("busy", "b"), fill("busy", "c"), fill("quiet", "a"))
	if got != "1024 1024 64 64" {
		t.Errorf("admitted %s", got)
	}
	for i := range 100 {
		fill(fmt.Sprint(i), "a")
	}
	if g.total != maxInEngine {
		t.Errorf("%d are inside", g.total)
	}
}
