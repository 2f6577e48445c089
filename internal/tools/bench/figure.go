package main

import "slices"

// figure is one number that a sample has, and a row of the table.
type figure struct {
	label, format string
	of            func(sample) float64
	// isSekalis is set if the baseline has no such number.
	isSekalis bool
}

var (
	rate        = figure{format: "%.0f/s", of: func(s sample) float64 { return s.rate }}
	latency     = figure{format: "%.2f ms", of: func(s sample) float64 { return s.median.Seconds() * 1e3 }}
	tail        = figure{label: "99th percentile", format: "%.0f ms", of: func(s sample) float64 { return s.p99.Seconds() * 1e3 }}
	wal         = figure{label: "WAL for each", format: "%.0f B", of: func(s sample) float64 { return s.wal }}
	ledgerSize  = figure{label: "ledger on disk for each", format: "%.0f B", of: func(s sample) float64 { return s.ledgerBytes }}
	keySize     = figure{label: "key on disk for each", format: "%.0f B", of: func(s sample) float64 { return s.keyBytes }}
	serverCPU   = figure{label: "server's CPU for each", format: "%.0f µs", of: func(s sample) float64 { return s.serverCPU.Seconds() * 1e6 }}
	postgresCPU = figure{label: "PostgreSQL's CPU for each", format: "%.0f µs", of: func(s sample) float64 { return s.postgresCPU.Seconds() * 1e6 }}
	roundTrips  = figure{label: "database round trips", format: "%.0f", of: func(s sample) float64 { return s.roundTrips }}
	peakMemory  = figure{label: "peak memory", format: "%.0f MiB", of: func(s sample) float64 { return s.peakMiB }}
	drain       = figure{label: "time to stop", format: "%.1f s", of: func(s sample) float64 { return s.drain }}
	idleCPU     = figure{format: "%.1f%% of a core", of: func(s sample) float64 { return s.idleCPU }}
	swept       = figure{label: "keys swept meanwhile", format: "%.0f/s", of: func(s sample) float64 { return s.swept }, isSekalis: true}
)

func (f figure) median(samples []sample) float64 {
	values := make([]float64, len(samples))
	for i, s := range samples {
		values[i] = f.of(s)
	}
	return median(values)
}

func median(values []float64) float64 {
	slices.Sort(values)
	return (values[(len(values)-1)/2] + values[len(values)/2]) / 2
}
