package main

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"
)

// procNumber returns the nth word after a marker in one of Linux's files about a process, or 0 if there is none.
func procNumber(pid int, file, marker string, n int) int {
	text, _ := os.ReadFile(fmt.Sprintf("/proc/%d/%s", pid, file))
	_, rest, _ := strings.Cut(string(text), marker)
	if words := strings.Fields(rest); n < len(words) {
		number, _ := strconv.Atoi(words[n])
		return number
	}
	return 0
}

// peakMiB returns the most resident memory that a process has had.
func peakMiB(pid int) float64 { return float64(procNumber(pid, "status", "VmHWM:", 0)) / 1024 }

// watchCPU returns a function that tells how much processor time the processes have used since now.
func watchCPU[P int | int32](pids ...P) func() time.Duration {
	const userTicks, systemTicks, tick = 11, 12, 10 * time.Millisecond
	ticks := func(pid P) int {
		return procNumber(int(pid), "stat", ") ", userTicks) + procNumber(int(pid), "stat", ") ", systemTicks)
	}
	start := map[P]int{}
	for _, pid := range pids {
		start[pid] = ticks(pid)
	}
	return func() (used time.Duration) {
		for pid := range start {
			used += tick * time.Duration(max(0, ticks(pid)-start[pid])) // it may have ended
		}
		return used
	}
}
