package idempotency

import (
	"fmt"
	"testing"
	"testing/synctest"
	"time"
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

func TestQueueThatHasBackedUpRefusesItsScopeUntilItDrains(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := newGate(4)
		for range 30 { // three at a time, so ten seconds of work
			go func() {
				leave, _ := g.takeSlot(t.Context(), queueID{scope: "busy"}, time.Minute)
				time.Sleep(time.Second)
				leave()
			}()
		}
		time.Sleep(time.Second / 2)
		var refusing string
		for range 11 {
			refusing += map[bool]string{true: "R", false: "-"}[g.backedUp("busy")]
			if g.backedUp("quiet") {
				t.Error("another scope was refused")
			}
			time.Sleep(time.Second)
		}
		if refusing != "----RRRRR--" {
			t.Errorf("second by second, it was %s", refusing)
		}
	})
}
