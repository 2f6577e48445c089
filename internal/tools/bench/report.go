package main

import (
	"fmt"
	"slices"
	"strings"
)

// results has a sample for each turn. The samples of one workload that have the same index were taken together.
type results map[series][]sample

// table returns the results in Markdown. It has two more columns if another binary was measured.
func (r results) table(hasBefore bool) string {
	header := []string{"Work", "Input", "Connections", "Sekali", "Baseline", "Ratio (range)"}
	if hasBefore {
		header = append(header, "Before", "Ratio to before (range)")
	}
	var out strings.Builder
	fmt.Fprintf(&out, "| %s |\n| --- | --- |%s\n", strings.Join(header, " | "), strings.Repeat(" --: |", len(header)-2))
	for _, w := range inTableOrder(workloads) {
		if len(r[series{w, sekali}]) == 0 {
			continue
		}
		figures := w.figures
		if figures == nil {
			figures = []figure{rate}
		}
		if hasBefore && w.group == "spread" {
			figures = slices.Concat(figures, []figure{serverCPU, postgresCPU})
		}
		for _, f := range figures {
			fmt.Fprintf(&out, "| %s |\n", strings.Join(r.row(w, f)[:len(header)], " | "))
		}
	}
	return out.String()
}

// inTableOrder puts together the workloads that have the same name.
func inTableOrder(all []*workload) []*workload {
	first := func(w *workload) int {
		return slices.IndexFunc(all, func(other *workload) bool { return other.name == w.name })
	}
	return slices.SortedStableFunc(slices.Values(all), func(a, b *workload) int { return first(a) - first(b) })
}

func (r results) row(w *workload, f figure) []string {
	name, ours := w.name, r[series{w, sekali}]
	if f.label != "" {
		name += ": " + f.label
	}
	var baseline, ratio string
	if w.hasTextbook {
		baseline, ratio = f.compare(ours, r[series{w, textbook}])
	} else if theirs := r[series{w, reference}]; len(theirs) > 0 && !f.isSekalis {
		baseline, ratio = f.compare(ours, theirs)
		baseline += " (" + w.referenceName + ")"
	}
	earlier, ratioToEarlier := f.compare(ours, r[series{w, before}])
	return []string{name, w.input, fmt.Sprint(w.connections), fmt.Sprintf(f.format, f.median(ours)), baseline, ratio, earlier, ratioToEarlier}
}

// compare returns the other server's median. It also divides our figure by theirs in each turn, and returns the
// median of those ratios with their range.
func (f figure) compare(ours, theirs []sample) (value, ratio string) {
	if len(theirs) == 0 {
		return "", ""
	}
	var ratios []float64
	for i := range theirs {
		if f.of(theirs[i]) > 0 {
			ratios = append(ratios, f.of(ours[i])/f.of(theirs[i]))
		}
	}
	if len(ratios) > 0 {
		ratio = fmt.Sprintf("%.2f", median(ratios))
	}
	if len(ratios) > 1 {
		ratio += fmt.Sprintf(" (%.2f–%.2f)", slices.Min(ratios), slices.Max(ratios))
	}
	return fmt.Sprintf(f.format, f.median(theirs)), ratio
}
