package flow_test

import (
	"slices"
	"testing"

	"accgo/internal/analysis/flow"
	"accgo/internal/ir"
)

func TestForward(t *testing.T) {
	// loads counts those of x that are left, outside any other op and inside.
	type loads struct{ outer, inner int }
	for statements, want := range map[string]loads{
		"a[0] = x; a[1] = x;":                      {outer: 1},
		"x = c; a[0] = x;":                         {},
		"x = c; if (n) a[0] = x;":                  {},
		"x = c; if (n) x = 1; a[0] = x;":           {outer: 1},
		"if (n) a[0] = x; else a[1] = x;":          {inner: 2},
		"while (a[0]) a[0] = x;":                   {outer: 1},
		"x = c; while (a[0]) a[0] = x;":            {},
		"x = c; while (a[0]) { a[0] = x; x = 1; }": {inner: 1},

		"switch (c) { case 0: x = 1; case 1: a[0] = x; }":  {inner: 1},
		"if (c) goto in; x = 1; if (n) { in:; } a[0] = x;": {outer: 1},
	} {
		t.Run(statements, func(t *testing.T) {
			body, x := constructWithX(t, statements)
			flow.Scalars{x: true}.Forward(body)
			var got loads
			for _, load := range ir.All[*ir.Load](body) {
				switch {
				case load.Address != x:
				case slices.Contains(body.Ops, ir.Op(load)):
					got.outer++
				default:
					got.inner++
				}
			}
			if got != want {
				t.Errorf("got %+v, want %+v", got, want)
			}
		})
	}
}
