package main

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"slices"
)

// bar is a kernel's speed as a multiple of OpenMP's.
type bar struct {
	name  string
	ratio float64
}

// The chart's layout, in pixels.
const (
	chartWidth, chartTop, rowHeight = 640, 56, 20
	plotLeft, plotRight             = 110, 580
)

// drawChart draws the ratios on a logarithmic axis, so that a gain and the same loss look alike.
func drawChart(bars []bar, mean float64) []byte {
	slices.SortFunc(bars, func(a, b bar) int { return cmp.Compare(b.ratio, a.ratio) })
	lowest := min(math.Floor(math.Log2(bars[len(bars)-1].ratio)), -1)
	highest := max(math.Ceil(math.Log2(bars[0].ratio)), 1)
	x := func(ratio float64) float64 {
		return plotLeft + (plotRight-plotLeft)*(math.Log2(ratio)-lowest)/(highest-lowest)
	}
	bottom := chartTop + rowHeight*len(bars)

	var svg bytes.Buffer
	line := func(format string, args ...any) { fmt.Fprintf(&svg, format+"\n", args...) }
	line(`<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" font-family="sans-serif" font-size="12">`,
		chartWidth, bottom+30)
	line(`<rect width="100%%" height="100%%" fill="white"/>`)
	line(`<text x="16" y="22" font-size="15" font-weight="bold">` +
		`Speed of accgo-cc, as a multiple of the faster OpenMP build</text>`)
	cores := "every core"
	if *oneCore {
		cores = "one core"
	}
	line(`<text x="16" y="41" fill="#555">Geometric mean %.2f. All builds use -O3 -march=native and %s.</text>`,
		mean, cores)
	for tick := math.Exp2(lowest); tick <= math.Exp2(highest); tick *= 2 {
		line(`<path d="M%.1f %dV%d" stroke="#ddd"/>`, x(tick), chartTop, bottom)
		line(`<text x="%.1f" y="%d" text-anchor="middle" fill="#555">%g×</text>`, x(tick), bottom+16, tick)
	}
	for i, kernel := range bars {
		y := chartTop + rowHeight*i
		colour := "#2b6cb0"
		if kernel.ratio < 1 {
			colour = "#c05621"
		}
		left, right := min(x(1), x(kernel.ratio)), max(x(1), x(kernel.ratio))
		line(`<text x="%d" y="%d" text-anchor="end">%s</text>`, plotLeft-10, y+14, kernel.name)
		line(`<rect x="%.1f" y="%d" width="%.1f" height="14" fill="%s"/>`, left, y+3, right-left, colour)
		line(`<text x="%.1f" y="%d">%.2f</text>`, right+5, y+14, kernel.ratio)
	}
	line(`<path d="M%.1f %dV%d" stroke="black"/>`, x(1), chartTop, bottom)
	line(`</svg>`)
	return svg.Bytes()
}
