package pgtest

import (
	"sync"
	"testing"
	"time"
)

// Eventually returns once done does, and fails the test if that takes a minute. The longer
// it has waited, the less often it asks, so that a long wait leaves the processor to other tests.
func Eventually(t testing.TB, what string, done func() bool) {
	t.Helper()
	for start := time.Now(); !done(); time.Sleep(min(2*time.Millisecond+time.Since(start)/10, 100*time.Millisecond)) {
		if time.Since(start) > time.Minute {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}

// Must ends the test if err is not nil.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Equal fails the test unless got is want.
func Equal[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

// Together runs fn(0) to fn(n-1) at once, and returns their results in order.
func Together[T any](n int, fn func(i int) T) []T {
	results := make([]T, n)
	var group sync.WaitGroup
	for i := range n {
		group.Go(func() { results[i] = fn(i) })
	}
	group.Wait()
	return results
}

// Later starts fn, and returns a function that waits for its result.
func Later[T any](fn func() T) func() T {
	result := sync.OnceValue(fn)
	go result()
	return result
}
