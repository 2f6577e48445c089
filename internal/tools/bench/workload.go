package main

// subject is what a run measures.
type subject string

const (
	sekali   subject = "sekali"
	textbook subject = "textbook" // a keyed transaction with one statement for each round trip
	unkeyed  subject = "unkeyed"  // the same with no key
)

// workload is one kind of load. Its clients send a request as soon as the last is answered.
type workload struct {
	group, name string
	servers     []subject
	connections int
	tenants     int  // who share 10,000 accounts
	hot         bool // every transfer is into one account
	replay      bool // every request has been answered before
	// storedKeys are in the table at the start, and expiredKeys of them are for the sweeper.
	storedKeys, expiredKeys int32
	// once is a single long run.
	once bool
}

const (
	accounts   = 10_000
	replayKeys = 10_000
)

var (
	everyServer = []subject{sekali, textbook, unkeyed}

	spread   = &workload{group: "spread", name: "Random accounts", servers: everyServer, connections: 64, tenants: 1}
	hot      = &workload{group: "hot", name: "All into one account", servers: everyServer, connections: 64, tenants: 1, hot: true}
	replay   = &workload{group: "replay", name: "Replays", servers: []subject{sekali, textbook}, connections: 64, tenants: 1, replay: true}
	lone     = &workload{group: "lone", name: "One connection", servers: everyServer, connections: 1, tenants: 1}
	tenants  = &workload{group: "tenants", name: "1,000 tenants", servers: everyServer, connections: 64, tenants: 1000}
	fewKeys  = &workload{group: "keys", name: "200,000 stored keys", servers: []subject{sekali}, connections: 64, tenants: 1, storedKeys: 200_000}
	manyKeys = &workload{
		group: "keys", name: "2 million stored keys, sweeping", servers: []subject{sekali}, connections: 64, tenants: 1,
		storedKeys: 2_000_000, expiredKeys: 500_000,
	}
	memory = &workload{group: "memory", name: "1,000 connections", servers: []subject{sekali}, connections: 1000, tenants: 1, once: true}

	workloads = []*workload{spread, hot, replay, lone, tenants, fewKeys, manyKeys, memory}
)
