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

func byRatio(a, b bar) int { return cmp.Compare(a.ratio, b.ratio) }

// panel is the bars of one set of kernels.
type panel struct {
	title string
	bars  []bar
}

func (p panel) ratios() []float64 {
	var ratios []float64
	for _, kernel := range p.bars {
		ratios = append(ratios, kernel.ratio)
	}
	return ratios
}

// The chart's layout, in pixels.
const (
	chartWidth, chartTop, rowHeight = 640, 56, 20
	plotLeft, plotRight             = 120, 580
	// A panel has its title above its bars, and the axis below them.
	titleHeight, axisHeight = 26, 30
)

// drawing is an SVG file under way. Its axis runs between two powers of two, whose exponents it holds.
type drawing struct {
	bytes.Buffer
	lowest, highest float64
}

func (d *drawing) line(format string, args ...any) { fmt.Fprintf(d, format+"\n", args...) }

func (d *drawing) x(ratio float64) float64 {
	return plotLeft + (plotRight-plotLeft)*(math.Log2(ratio)-d.lowest)/(d.highest-d.lowest)
}

func (p panel) height() int { return titleHeight + rowHeight*len(p.bars) + axisHeight }

// drawChart draws the ratios on one logarithmic axis, so that a gain and the same loss look alike.
func drawChart(panels []panel) []byte {
	d := &drawing{lowest: -1, highest: 1}
	height := chartTop
	for _, p := range panels {
		d.lowest = min(d.lowest, math.Floor(math.Log2(slices.Min(p.ratios()))))
		d.highest = max(d.highest, math.Ceil(math.Log2(slices.Max(p.ratios()))))
		height += p.height()
	}
	d.line(`<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" font-family="sans-serif" font-size="12">`,
		chartWidth, height)
	d.line(`<rect width="100%%" height="100%%" fill="white"/>`)
	d.line(`<text x="16" y="22" font-size="15" font-weight="bold">` +
		`Speed of accgo-cc, as a multiple of the fastest OpenMP build</text>`)
	cores := "every core"
	if *oneCore {
		cores = "one core"
	}
	d.line(`<text x="16" y="41" fill="#555">`+
		`All builds use -O3 -march=native and %s. Only OpenMP's may use -ffast-math.</text>`, cores)
	top := chartTop
	for _, p := range panels {
		d.panel(p, top)
		top += p.height()
	}
	d.line(`</svg>`)
	return d.Bytes()
}

func (d *drawing) panel(p panel, top int) {
	d.line(`<text x="16" y="%d" font-weight="bold">%s: geometric mean %.2f</text>`,
		top+16, p.title, geometricMean(p.ratios()))
	top += titleHeight
	bottom := top + rowHeight*len(p.bars)
	for tick := math.Exp2(d.lowest); tick <= math.Exp2(d.highest); tick *= 2 {
		d.line(`<path d="M%.1f %dV%d" stroke="#ddd"/>`, d.x(tick), top, bottom)
		d.line(`<text x="%.1f" y="%d" text-anchor="middle" fill="#555">%g×</text>`, d.x(tick), bottom+16, tick)
	}
	slices.SortFunc(p.bars, func(a, b bar) int { return byRatio(b, a) })
	for i, kernel := range p.bars {
		y := top + rowHeight*i
		colour := "#2b6cb0"
		if kernel.ratio < 1 {
			colour = "#c05621"
		}
		left, right := d.x(min(1, kernel.ratio)), d.x(max(1, kernel.ratio))
		d.line(`<text x="%d" y="%d" text-anchor="end">%s</text>`, plotLeft-10, y+14, kernel.name)
		d.line(`<rect x="%.1f" y="%d" width="%.1f" height="14" fill="%s"/>`, left, y+3, right-left, colour)
		d.line(`<text x="%.1f" y="%d">%.2f</text>`, right+5, y+14, kernel.ratio)
	}
	d.line(`<path d="M%.1f %dV%d" stroke="black"/>`, d.x(1), top, bottom)
}
