package server

import (
	"runtime"
	"runtime/metrics"
	"testing"

	"github.com/sekali/sekali/internal/testkit/pgtest"
)

func TestOnlyASmallHeapMayMoreThanDouble(t *testing.T) {
	t.Setenv("GOGC", "")
	paceCollector()
	percent := func() uint64 {
		runtime.GC()
		setting := []metrics.Sample{{Name: "/gc/gogc:percent"}}
		metrics.Read(setting)
		return setting[0].Value.Uint64()
	}
	large := make([]byte, 2*minHeapGrowth)
	pgtest.Eventually(t, "a large heap to get the least room", func() bool { return percent() == minGCPercent })
	runtime.KeepAlive(large)
	pgtest.Eventually(t, "a small heap to get more room", func() bool { return percent() > 100 })
}
