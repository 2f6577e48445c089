package admission_test

import (
	"errors"
	"fmt"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/sekali/sekali/db/idempotency/admission"
)

func TestBusyOwnersLeaveRoomForOthers(t *testing.T) {
	l := &admission.Limiter{Capacity: 30}
	fill := func(owner admission.Owner) (held int) {
		for ; l.HasRoom(owner, 1); held++ {
			if _, err := l.Acquire(t.Context(), owner, 1); err != nil {
				t.Fatal(err)
			}
		}
		return held
	}
	var got []int
	for _, tenant := range []string{"a", "b", "c", "d", "e", "f"} {
		got = append(got, fill(admission.Owner{Tenant: tenant}))
	}
	if !slices.Equal(got, []int{20, 6, 2, 1, 1, 0}) {
		t.Errorf("they hold %v", got)
	}
}

// offer sends n requests, gap apart, that each hold the limiter for 10 ms. It returns how long each
// refusal took. Time is synctest's, so nothing really waits.
func offer(t *testing.T, l *admission.Limiter, owner admission.Owner, n int, gap time.Duration) (refusals []time.Duration) {
	var mu sync.Mutex
	var requests sync.WaitGroup
	for range n {
		requests.Go(func() {
			start := time.Now()
			release, err := l.Acquire(t.Context(), owner, 1)
			if errors.Is(err, admission.ErrOverloaded) {
				mu.Lock()
				defer mu.Unlock()
				refusals = append(refusals, time.Since(start))
				return
			}
			time.Sleep(10 * time.Millisecond)
			release()
		})
		time.Sleep(gap)
	}
	requests.Wait()
	return refusals
}

// newLimiter serves 100 of offer's requests a second.
func newLimiter() *admission.Limiter {
	return &admission.Limiter{PerOwner: 1, MaxWait: 5 * time.Second}
}

func TestOverloadIsRefusedQuicklyAndTheCapacityIsStillUsed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := newLimiter()
		refusals := offer(t, l, admission.Owner{}, 10_000, time.Millisecond)
		if served := 10_000 - len(refusals); served < 1000 || slices.Max(refusals) > time.Second || !l.HasRoom(admission.Owner{}, 1) {
			t.Errorf("%d were served, and the slowest refusal took %v, or something is still held", served, slices.Max(refusals))
		}
	})
}

func TestBurstThatCanBeServedInTimeIsServed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		if refusals := offer(t, newLimiter(), admission.Owner{}, 300, 0); len(refusals) > 0 {
			t.Errorf("%d were refused", len(refusals))
		}
	})
}

func TestLimiterWithNoMaxWaitRefusesNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		if refusals := offer(t, &admission.Limiter{PerOwner: 1}, admission.Owner{}, 3000, 0); len(refusals) > 0 {
			t.Errorf("%d were refused", len(refusals))
		}
	})
}

func TestOwnersTakeTurns(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := &admission.Limiter{Capacity: 1, MaxWait: time.Minute}
		first, _ := l.Acquire(t.Context(), admission.Owner{}, 1)
		var order []string
		for _, tenant := range []string{"busy", "busy", "busy", "quiet"} {
			go func() {
				release, _ := l.Acquire(t.Context(), admission.Owner{Tenant: tenant}, 1)
				order = append(order, tenant)
				release()
			}()
			synctest.Wait()
		}
		first()
		synctest.Wait()
		if got := fmt.Sprint(order); got != "[busy quiet busy busy]" {
			t.Errorf("the order was %s", got)
		}
	})
}
