package server

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"
)

// minHeapGrowth is how much may be allocated between two garbage collections, at least. Go's default lets the
// heap double, and ours is so small that collecting it would take a sixth of the server's time.
const minHeapGrowth = 24 << 20

// minGCPercent applies to a large heap, which is mostly bodies, and so is cheap to collect.
const minGCPercent = 60

// paceCollector applies minHeapGrowth to the process, unless the operator has set GOGC. A fixed GOGC cannot do
// that, since it would also multiply the large heap of a thousand connections.
var paceCollector = sync.OnceFunc(func() {
	if os.Getenv("GOGC") == "" {
		setGCPercent(struct{}{})
	}
})

// setGCPercent runs again after each collection.
func setGCPercent(struct{}) {
	const smallestHeap = 4 << 20 // the runtime applies GOGC to no less
	used := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/gc/scan/stack:bytes"}}
	metrics.Read(used)
	percent := 100 * minHeapGrowth / max(smallestHeap, used[0].Value.Uint64()+used[1].Value.Uint64())
	debug.SetGCPercent(max(minGCPercent, int(percent))) //nolint:gosec // it is at most 600
	runtime.AddCleanup(new(*int), setGCPercent, struct{}{})
}
