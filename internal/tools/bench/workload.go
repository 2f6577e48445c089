package main

import (
	"context"
	"fmt"
	"math"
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

// workload is one kind of load.
type workload struct {
	group, name string
	hasTextbook bool
	reference   series // is what its rate is compared with, if the textbook does not have it
	connections int
	tenants     int // who share 10,000 accounts
	action      action
	// requests is how many each action sends, if that is more than one.
	requests int
	// delay, if it is set, is added to each database round trip.
	delay     time.Duration
	noEvents  bool // transfers write none
	replay    bool // every request has been answered before
	isLibrary bool // sekali is its library, in a service that has one insert
	// storedKeys are in the table at the start, and expiredKeys of them are for the sweeper.
	storedKeys, expiredKeys int32
	// maxRounds is set if fewer runs are enough, and longer makes each that many times as long.
	maxRounds, longer int
	// measure is optional. The default measures the rate of action.
	measure func(*run, context.Context) error
}

// serversAtOnce returns how many servers may be up together, to take turns. It is one where the others' background
// work would count, or a run must not be interrupted.
func (w *workload) serversAtOnce() int {
	if w.measure != nil || w.storedKeys > 0 || w.longer > 0 {
		return 1
	}
	return math.MaxInt
}

func (w *workload) seriesOf(subjects []subject) []series {
	all := make([]series, len(subjects))
	for i, s := range subjects {
		if all[i] = (series{w, s}); s == reference {
			all[i] = w.reference
		}
	}
	return all
}

const (
	accounts   = 10_000
	replayKeys = 10_000
	far        = 2 * time.Millisecond
)

var (
	transfers = (*client).transfer

	spread   = &workload{group: "spread", name: "Random accounts", hasTextbook: true, connections: 64, tenants: 1, action: transfers}
	hot      = &workload{group: "hot", name: "All into one account", hasTextbook: true, connections: 64, tenants: 1, action: (*client).transferToSpecial}
	replay   = &workload{group: "replay", name: "Replays", hasTextbook: true, connections: 64, tenants: 1, action: transfers, replay: true}
	few      = atEach(workload{group: "few", name: "Random accounts", hasTextbook: true, tenants: 1, action: transfers}, 1, 2, 4, 8, 16)
	lone     = few[0]
	wrapped  = atEach(workload{group: "wrap", name: "Wrap around one insert", hasTextbook: true, isLibrary: true, tenants: 1, action: (*client).note}, 1, 8, 64)
	onSQL    = atEach(workload{group: "idemsql", name: "idemsql around one insert", hasTextbook: true, isLibrary: true, tenants: 1, action: (*client).noteOnSQL}, 1, 8, 64)
	tenants  = &workload{group: "tenants", name: "1,000 tenants", hasTextbook: true, connections: 64, tenants: 1000, action: transfers}
	orders   = &workload{group: "orders", name: "Orders", reference: series{spread, textbook}, connections: 64, tenants: 1, action: (*client).order}
	payments = &workload{group: "payments", name: "Payments into one account", reference: series{spread, textbook}, connections: 64, tenants: 1, action: (*client).paySpecial}
	holds    = &workload{
		group: "holds", name: "Holds, each then captured", reference: series{spread, textbook},
		connections: 64, tenants: 1, action: (*client).holdAndCapture, requests: 2,
	}
	manyPayers = &workload{
		group: "payers", name: "Payments over 1,000 tenants", reference: series{tenants, textbook},
		connections: 64, tenants: 1000, action: (*client).paySpecial,
	}
	farPayments = &workload{
		group: "far", name: "Payments into one account, 2 ms away", reference: series{payments, sekali},
		connections: 64, tenants: 1, action: (*client).paySpecial, delay: far,
	}
	farPayers = &workload{
		group: "far", name: "Payments over 1,000 tenants, 2 ms away", reference: series{manyPayers, sekali},
		connections: 64, tenants: 1000, action: (*client).paySpecial, delay: far,
	}
	lonePayment = &workload{group: "trips", name: "One payment alone", connections: 1, tenants: 1, delay: time.Nanosecond, maxRounds: 1, measure: (*run).measureRoundTrips}
	idle        = &workload{group: "idle", name: "10,000 idle tenants", tenants: 10_000, maxRounds: 1, longer: 4, measure: (*run).measureIdle}
	events      = &workload{group: "events", name: "Random accounts, with events", reference: series{eventless, sekali}, connections: 64, tenants: 1, action: transfers}
	eventless   = &workload{name: "Random accounts, with no events", connections: 64, tenants: 1, action: transfers, noEvents: true}
	legs        = &workload{group: "transactions", name: "Transactions of 1,000 transfers", connections: 4, tenants: 1, action: transactionOf(1000)}
	lone1000    = &workload{group: "transactions", name: "One transaction of 1,000 transfers", connections: 1, tenants: 1, action: transactionOf(1000)}
	lone100     = &workload{group: "transactions", name: "One transaction of 100 transfers", connections: 1, tenants: 1, action: transactionOf(100)}
	fewKeys     = &workload{group: "keys", name: "200,000 stored keys", connections: 64, tenants: 1, action: transfers, storedKeys: 200_000, maxRounds: 3}
	manyKeys    = &workload{
		group: "keys", name: "2 million stored keys, sweeping", connections: 64, tenants: 1, action: transfers,
		storedKeys: 2_000_000, expiredKeys: 500_000, maxRounds: 3,
	}
	memory      = &workload{group: "memory", name: "1,000 connections", connections: 1000, tenants: 1, action: transfers, maxRounds: 1, longer: 12}
	isolation   = &workload{group: "isolation", name: "Locked accounts, hanging provider", connections: 64, tenants: 4, maxRounds: 3, measure: (*run).measureIsolation}
	slowReaders = &workload{group: "readers", name: "150 slow readers", connections: 150, tenants: 4, maxRounds: 1, longer: 4, measure: (*run).measureSlowReaders}
	largest     = &workload{group: "largest", name: "The largest resources", connections: 30, tenants: 3, maxRounds: 1, longer: 4, measure: (*run).measureLargest}

	workloads = slices.Concat(few, wrapped, onSQL, []*workload{
		payments, farPayments, orders, holds, events, spread, tenants, manyPayers, farPayers, hot, replay,
		lonePayment, idle, legs, lone1000, lone100, fewKeys, manyKeys, memory, isolation, slowReaders, largest,
	})
)

// atEach returns a workload for each number of connections.
func atEach(w workload, connections ...int) (each []*workload) {
	for _, n := range connections {
		one := w
		one.name, one.connections = fmt.Sprintf("%s, %d at a time", w.name, n), n
		each = append(each, &one)
	}
	return each
}
