package main

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

// chart returns an SVG of the rate of transfers against the number of connections, which has a logarithmic axis.
func (r results) chart() string {
	const left, right, top, bottom = 80.0, 640.0, 50.0, 340.0
	charted, highest := slices.Concat(few, []*workload{spread}), 1.0
	for s, samples := range r {
		if slices.Contains(charted, s.workload) && s.subject != before {
			highest = max(highest, rate.median(samples))
		}
	}
	step := 1000 * math.Ceil(highest/8000)
	highest = step * math.Ceil(highest/step)
	x := func(w *workload) float64 {
		return left + (right-left)*math.Log2(float64(w.connections))/math.Log2(float64(spread.connections))
	}
	y := func(rate float64) float64 { return bottom - (bottom-top)*rate/highest }

	var svg strings.Builder
	draw := func(format string, args ...any) { fmt.Fprintf(&svg, format+"\n", args...) }
	draw(`<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 760 400" font-family="sans-serif" font-size="14" fill="#212529">`)
	draw(`<rect width="760" height="400" fill="#fff"/>`)
	draw(`<text x="%.0f" y="28" font-size="16" font-weight="bold">Transfers between random accounts, over HTTP</text>`, left)
	draw(`<text x="%.0f" y="388" text-anchor="middle">Connections (log scale)</text>`, (left+right)/2)
	draw(`<text transform="translate(20 %.0f) rotate(-90)" text-anchor="middle">Transfers a second</text>`, (top+bottom)/2)
	for tick := 0.0; tick <= highest; tick += step {
		draw(`<path d="M%.0f %.0fH%.0f" stroke="#dee2e6"/><text x="%.0f" y="%.0f" text-anchor="end">%.0f</text>`, left, y(tick), right, left-10, y(tick)+5, tick)
	}
	for _, w := range charted {
		draw(`<path d="M%.0f %.0fv6" stroke="#495057"/><text x="%.0[1]f" y="%.0[3]f" text-anchor="middle">%d</text>`, x(w), bottom, bottom+22, w.connections)
	}
	for _, line := range []struct {
		subject
		name, colour string
	}{{textbook, "Textbook", "#c2410c"}, {sekali, "Sekali", "#0b7285"}} {
		var points []string
		var lastX, lastY float64
		for _, w := range charted {
			if samples := r[series{w, line.subject}]; len(samples) > 0 {
				lastX, lastY = x(w), y(rate.median(samples))
				points = append(points, fmt.Sprintf("%.0f,%.0f", lastX, lastY))
				draw(`<circle cx="%.0f" cy="%.0f" r="4" fill="%s"/>`, lastX, lastY, line.colour)
			}
		}
		if points != nil {
			draw(`<polyline points="%s" fill="none" stroke="%s" stroke-width="2.5"/>`, strings.Join(points, " "), line.colour)
			draw(`<text x="%.0f" y="%.0f" fill="%s" font-weight="bold">%s</text>`, lastX+12, lastY+5, line.colour, line.name)
		}
	}
	draw(`</svg>`)
	return svg.String()
}
