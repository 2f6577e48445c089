package lanes_test

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"sync"
	"testing"

	"github.com/sekali/sekali/db/idempotency/internal/lanes"
)

func TestEachItemRunsOnceAndApartFromThoseWithItsNames(t *testing.T) {
	type item struct {
		shared, exclusive lanes.Name
		runs              int
	}
	var (
		mu    sync.Mutex
		inUse = map[lanes.Name]int{} // holds the number of the batch that has each name
		count int
	)
	ls := lanes.Lanes[string, *item]{Run: func(_ string, batch []*item) {
		mu.Lock()
		count++
		for _, it := range batch {
			if other := inUse[it.shared]; inUse[it.exclusive] != 0 || (other != 0 && other != count) || len(batch) > lanes.MaxBatch {
				t.Errorf("%v is in batch %d, of %d items, while these names are in use: %v", *it, count, len(batch), inUse)
			}
			inUse[it.shared], inUse[it.exclusive] = count, count
			it.runs++
		}
		mu.Unlock()
		runtime.Gosched()
		mu.Lock()
		defer mu.Unlock()
		for _, it := range batch {
			delete(inUse, it.shared)
			delete(inUse, it.exclusive)
		}
	}}

	random, items := rand.New(rand.NewPCG(1, 2)), make([]item, 2000)
	var senders sync.WaitGroup
	for i := range items {
		it := &items[i]
		it.shared.Name, it.exclusive.Name = fmt.Sprint("shared", random.IntN(20)), fmt.Sprint("exclusive", random.IntN(500))
		senders.Go(func() {
			if err := ls.Do(t.Context(), "lane", it, lanes.Needs{Shared: []lanes.Name{it.shared}, Exclusive: []lanes.Name{it.exclusive}}); err != nil {
				t.Error(err)
			}
		})
	}
	senders.Wait()
	if slices.ContainsFunc(items, func(it item) bool { return it.runs != 1 }) || ls.Exists("lane") {
		t.Error("an item did not run exactly once, or the empty lane was kept")
	}
}
