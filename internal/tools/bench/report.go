package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// series is the runs of one server under one workload.
type series struct {
	*workload
	subject
}

type results map[series][]sample

// median returns the median of one measure over a server's runs, or 0 if it had none.
func (r results) median(w *workload, s subject, measure func(sample) float64) float64 {
	var values []float64
	for _, sample := range r[series{w, s}] {
		values = append(values, measure(sample))
	}
	return median(values)
}

func median(values []float64) float64 {
	if len(values) == 0 {
		return 0
	}
	slices.Sort(values)
	return (values[(len(values)-1)/2] + values[len(values)/2]) / 2
}

// ratio divides sekali's measure by another server's in each round, and returns the median with the range.
func (r results) ratio(w *workload, other subject, measure func(sample) float64) string {
	ours, theirs := r[series{w, sekali}], r[series{w, other}]
	if r.median(w, other, measure) == 0 || len(ours) == 0 {
		return ""
	}
	rounds := make([]float64, len(ours))
	for i := range rounds {
		rounds[i] = measure(ours[i]) / measure(theirs[i])
	}
	return fmt.Sprintf("%.2f (%.2f–%.2f)", median(rounds), slices.Min(rounds), slices.Max(rounds))
}

func rate(s sample) float64    { return s.rate }
func wal(s sample) float64     { return s.wal }
func latency(s sample) float64 { return s.median.Seconds() * 1000 }
func tail(s sample) float64    { return s.p99.Seconds() * 1000 }

// table returns the results in Markdown.
func (r results) table() string {
	var out strings.Builder
	others, header := []subject{textbook}, "| Work | Sekali | Textbook | Sekali ÷ textbook |"
	compared := slices.ContainsFunc(workloads, func(w *workload) bool { return len(r[series{w, before}]) > 0 })
	if compared {
		others, header = []subject{before, textbook}, "| Work | Sekali | Before | Textbook | Sekali ÷ before | Sekali ÷ textbook |"
	}
	fmt.Fprintf(&out, "%s\n| --- |%s\n", header, strings.Repeat(" --: |", 1+2*len(others)))
	row := func(w *workload, label, format string, measure func(sample) float64) {
		if len(r[series{w, sekali}]) == 0 {
			return
		}
		cells, ratios := []string{w.name + label}, []string{}
		for _, s := range append([]subject{sekali}, others...) {
			cell, ratio := "", ""
			if value := r.median(w, s, measure); len(r[series{w, s}]) > 0 {
				cell, ratio = fmt.Sprintf(format, value), r.ratio(w, s, measure)
			}
			cells, ratios = append(cells, cell), append(ratios, ratio)
		}
		fmt.Fprintf(&out, "| %s |\n", strings.Join(append(cells, ratios[1:]...), " | "))
	}
	for _, w := range slices.Concat(few, []*workload{spread, hot, replay, tenants}, wrapped, onSQL, []*workload{orders, holds, payments, manyPayers, farPayments, farPayers, fewKeys, manyKeys, memory}) {
		row(w, "", "%.0f/s", rate)
	}
	row(legs, "", "%.0f transfers/s", func(s sample) float64 { return 1000 * s.rate })
	for _, w := range []*workload{lone, lone100, lone1000} {
		row(w, ", median latency", "%.2f ms", latency)
	}
	row(lonePayment, ", database round trips", "%.0f", func(s sample) float64 { return s.roundTrips })
	row(idle, ", background work", "%.1f%% of a core", func(s sample) float64 { return s.idleCPU })
	row(spread, ", 99th percentile", "%.0f ms", tail)
	row(spread, ", WAL for each", "%.0f B", wal)
	row(replay, ", WAL for each", "%.0f B", wal)
	for _, w := range []*workload{spread, hot, replay, lone, tenants, orders, payments} {
		if compared {
			row(w, ", server's CPU for each", "%.0f µs", func(s sample) float64 { return s.serverCPU.Seconds() * 1e6 })
			row(w, ", PostgreSQL's CPU for each", "%.0f µs", func(s sample) float64 { return s.postgresCPU.Seconds() * 1e6 })
		}
	}
	for i, name := range isolationCases {
		row(isolation, ": "+name, "%.0f%% of usual", func(s sample) float64 { return s.kept[i] })
	}
	row(largest, ", peak memory", "%.0f MiB", func(s sample) float64 { return s.peakMiB })
	row(slowReaders, ", peak memory", "%.0f MiB", func(s sample) float64 { return s.peakMiB })
	row(slowReaders, ", time to stop", "%.1f s", func(s sample) float64 { return s.drain })

	out.WriteString("\n| Work | Is compared with | Ratio |\n| --- | --- | --: |\n")
	for _, w := range workloads {
		if ratio := r.ratio(w, reference, rate); ratio != "" {
			fmt.Fprintf(&out, "| %s | %s, %s | %s |\n", w.name, w.reference.name, w.reference.subject, ratio)
		}
	}

	if runs := r[series{isolation, sekali}]; len(runs) > 0 {
		worst := slices.MaxFunc(runs, func(a, b sample) int { return cmp.Compare(a.notReady, b.notReady) })
		fmt.Fprintf(&out, "\nWith locked accounts and a hanging provider, /readyz failed %.1f%% of its probes in the worst run.\n", worst.notReady)
	}

	if len(r[series{spread, sekali}]) > 0 {
		fmt.Fprintf(&out, "\nOn disk with its indexes, a transfer takes %.0f B of ledger, and %.0f B of key until that is swept.\n",
			r.median(spread, sekali, func(s sample) float64 { return s.ledger }), r.median(spread, sekali, func(s sample) float64 { return s.key }))
	}

	if len(r[series{manyKeys, sekali}]) > 0 {
		fmt.Fprintf(&out, "\nWith 2 million keys, throughput is %.0f%% of that with 200,000, while the sweeper deletes %.0f keys a second.\n",
			100*r.median(manyKeys, sekali, rate)/r.median(fewKeys, sekali, rate), r.median(manyKeys, sekali, func(s sample) float64 { return s.swept }))
	}
	if runs := r[series{memory, sekali}]; len(runs) > 0 && len(runs[0].memory) >= 4 {
		mib := runs[0].memory
		quarter := len(mib) / 4
		fmt.Fprintf(&out, "\nAt 1,000 connections for %d s, the server's peak resident memory in each quarter is %.0f, %.0f, %.0f and %.0f MiB.\n", len(mib),
			slices.Max(mib[:quarter]), slices.Max(mib[quarter:2*quarter]), slices.Max(mib[2*quarter:3*quarter]), slices.Max(mib[3*quarter:]))
	}
	return out.String()
}

// chart returns the throughputs as SVG bars.
func (r results) chart() string {
	const left, width, barHeight = 240.0, 420.0, 20
	colours := map[subject]string{sekali: "#0b7285", textbook: "#868e96"}
	charted, longest := []*workload{spread, hot, replay, tenants, holds, orders, payments, manyPayers}, 1.0
	for _, w := range charted {
		longest = max(longest, r.median(w, sekali, rate))
	}
	var bars strings.Builder
	y := 44
	for _, w := range charted {
		fmt.Fprintf(&bars, `<text x="16" y="%d" font-weight="bold">%s</text>`+"\n", y+14, w.name)
		for _, s := range []subject{sekali, textbook} {
			value := r.median(w, s, rate)
			if length := width * value / longest; value > 0 {
				fmt.Fprintf(&bars, `<rect x="%.0f" y="%d" width="%.0f" height="%d" fill="%s"/><text x="%.0f" y="%d">%.0f %s</text>`+"\n",
					left, y, length, barHeight-3, colours[s], left+length+6, y+14, value, s)
				y += barHeight
			}
		}
		y += barHeight / 2
	}
	return fmt.Sprintf(`<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 760 %d" font-family="sans-serif" font-size="13" fill="#212529">
<rect width="100%%" height="100%%" fill="#fff"/>
<text x="16" y="26" font-size="15">Requests a second over HTTP, with 64 connections</text>
%s</svg>
`, y, &bars)
}
