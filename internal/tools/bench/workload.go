package main

import (
	"context"
	"slices"
	"time"
)

// subject is what a run measures.
type subject string

const (
	sekali    subject = "sekali"
	before    subject = "before"    // another binary, which runs every workload that sekali does
	textbook  subject = "textbook"  // what a team would write by itself, on tables of its own
	reference subject = "reference" // whatever workload.reference names
)

// workload is one kind of load, with one input and one number of connections.
type workload struct {
	group, name, input string
	connections        int
	setup
	action action
	// prepare is optional, and runs once before the warm-up.
	prepare action
	// timesLastStep is set if the earlier steps of the action only prepare for its last. They still count in the rate, the WAL and the CPU.
	timesLastStep bool
	// requests is how many each action sends, if that is more than one.
	requests int
	// figures are the workload's rows in the table. The default is its rate.
	figures []figure

	hasTextbook   bool   // the textbook takes the same load, and is the baseline
	reference     series // is the baseline otherwise, if there is one
	referenceName string // says in the table what the reference is

	// isFresh gives it new servers. Otherwise it keeps those of the previous workload, if their setup is the same.
	isFresh bool
	replay  bool // every request has been answered before
	isSlow  bool // --quick leaves it out
	// maxRounds is set if fewer runs are enough, and length if each is that many times as long as usual.
	maxRounds int
	length    float64
	// measure is set if servers cannot take turns, because the others' background work would count or a run must not
	// be interrupted. Each then runs alone.
	measure func(*run, context.Context) error
}

// series is the runs of one server under one workload.
type series struct {
	*workload
	subject
}

// resolve returns the workload and the server that a subject stands for.
func (w *workload) resolve(s subject) series {
	if s == reference {
		return w.reference
	}
	return series{w, s}
}

// at returns a copy of w for each number of connections.
func (w workload) at(connections ...int) (each []*workload) {
	for _, n := range connections {
		one := w
		one.connections = n
		each = append(each, &one)
	}
	return each
}

const (
	replayKeys = 2000
	far        = 2 * time.Millisecond
)

// workloads run in this order, in which neighbours can mostly share their servers.
var workloads = slices.Concat(serverWorkloads(), libraryWorkloads(), routeWorkloads(), jobWorkloads(), stressWorkloads())

var (
	few    = workload{group: "few", name: "Transfers", input: "random accounts", hasTextbook: true, action: (*client).transfer}.at(1, 2, 4, 8, 16)
	spread = &workload{
		group: "spread", name: "Transfers", input: "random accounts", connections: 64, hasTextbook: true, action: (*client).transfer,
		figures: []figure{rate, tail, wal, ledgerSize, keySize},
	}
)

// serverWorkloads compare the rates of the binary with those of the textbook.
func serverWorkloads() []*workload {
	reads := workload{group: "read", name: "Reading one account", input: "random accounts", hasTextbook: true, action: (*client).readAccount}
	transfers := series{spread, textbook}
	payments := &workload{group: "payments", name: "Payments", input: "one account", connections: 64, reference: transfers, referenceName: "transfers", action: (*client).paySpecial}
	return slices.Concat(few, []*workload{
		spread,
		{group: "hot", name: "Transfers", input: "into one account", connections: 64, hasTextbook: true, action: (*client).transferToSpecial},
		{group: "tenants", name: "Transfers", input: "250 tenants", connections: 64, setup: setup{data: data{tenants: 250}}, hasTextbook: true, action: (*client).transfer},
		{group: "replay", name: "Replays", input: "2,000 transfers", connections: 64, hasTextbook: true, isFresh: true, replay: true, action: (*client).transfer, figures: []figure{rate, wal}},
	}, reads.at(1, 8, 64), []*workload{
		{group: "orders", name: "Orders", input: "1 item", connections: 64, reference: transfers, referenceName: "transfers", action: (*client).order},
		{group: "holds", name: "Holds, each then captured", input: "random accounts", connections: 64, reference: transfers, referenceName: "transfers", action: (*client).holdAndCapture, requests: 2},
		{group: "payments", name: "Payments", input: "one account", connections: 1, reference: series{few[0], textbook}, referenceName: "transfers", action: (*client).paySpecial},
		payments,
		{group: "far", name: "Payments", input: "2 ms added", connections: 64, setup: setup{delay: far}, reference: series{payments, sekali}, referenceName: "Sekali, none added", isFresh: true, action: (*client).paySpecial},
		{group: "trips", name: "Payments", input: "one account", connections: 1, setup: setup{delay: time.Nanosecond}, maxRounds: 1, measure: (*run).measureRoundTrips, figures: []figure{roundTrips}},
	})
}

// libraryWorkloads compare a service on each of the library's interfaces with the textbook's key.
func libraryWorkloads() []*workload {
	on := func(group, name, input string, act action) workload {
		return workload{group: group, name: name, input: input, setup: setup{isLibrary: true}, hasTextbook: true, action: act}
	}
	notes := func(input string, note func(path string) action) []*workload {
		return slices.Concat(
			on("wrap", "`Wrap` around one insert", input, note("/wrap")).at(1, 8, 64),
			on("idemsql", "`idemsql` around one insert", input, note("/idemsql")).at(1, 8, 64),
			on("sql", "The SQL functions around one insert", input, note("/functions")).at(1, 8, 64),
			on("once", "`Once` around one insert", input, note("/once")).at(8),
		)
	}
	farWrap := on("far", "`Wrap` around one insert", "130 B, 2 ms added", smallNote("/wrap"))
	farWrap.delay = far
	// The large notes come last on their servers, since the checkpoints that they cause would slow the others.
	return slices.Concat(
		notes("130 B", smallNote),
		on("ledger", "`db/ledger` inside `Wrap`", "1 transfer", (*client).transfer).at(1, 8),
		on("ledger", "`db/ledger` inside `Wrap`", "100 transfers", transactionOf(100)).at(1),
		notes("64 KiB", largeNote),
		farWrap.at(1, 8, 64),
	)
}

// stressWorkloads measure one server at a time, under unusual conditions.
func stressWorkloads() []*workload {
	fewKeys := &workload{connections: 64, setup: setup{data: data{storedKeys: 200_000}}, action: (*client).transfer}
	return []*workload{
		{
			group: "memory", name: "Transfers", input: "random accounts", connections: 1000, hasTextbook: true, action: (*client).transfer,
			maxRounds: 1, length: 12, measure: (*run).measureAlone, figures: []figure{rate, peakMemory},
		},
		{
			group: "keys", name: "Transfers", input: "2 million stored keys", connections: 64, setup: setup{data: data{storedKeys: 2_000_000, expiredKeys: 500_000}},
			reference: series{fewKeys, sekali}, referenceName: "Sekali, 200,000 keys",
			action: (*client).transfer, isSlow: true, maxRounds: 3, measure: (*run).measureAlone, figures: []figure{rate, swept},
		},
		{
			group: "idle", name: "Background work", input: "10,000 idle tenants", setup: setup{data: data{tenants: 10_000}},
			isSlow: true, maxRounds: 1, length: 4, measure: (*run).measureIdle, figures: []figure{idleCPU},
		},
		{
			group: "isolation", name: "Isolation", input: "locked accounts, hanging provider", connections: 64, setup: setup{data: data{tenants: 4}},
			isSlow: true, maxRounds: 3, measure: (*run).measureIsolation, figures: isolationFigures(),
		},
		{
			group: "readers", name: "Slow readers", input: "pages of large orders", connections: 150, setup: setup{data: data{tenants: 4}},
			isSlow: true, maxRounds: 1, length: 4, measure: (*run).measureSlowReaders, figures: []figure{peakMemory, drain},
		},
		{
			group: "largest", name: "Lists, exports and webhooks", input: "the largest resources", connections: 30, setup: setup{data: data{tenants: 3}},
			isSlow: true, maxRounds: 1, length: 4, measure: (*run).measureLargest, figures: []figure{peakMemory},
		},
	}
}
