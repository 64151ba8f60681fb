package stride_test

import (
	"fmt"
	"testing"

	"accgo/internal/analysis/stride"
	"accgo/internal/compile"
	"accgo/internal/compile/compiletest"
	"accgo/internal/ir"
)

const program = `
struct point { float x, y, z; };
void f(int n, long m, double *a, double (*rows)[10], struct point *points, int *index) {
#pragma acc parallel loop
  for (int i = 0; i < 100; i++)
    %s = 0;
}`

func TestAddresses(t *testing.T) {
	symbolic, irregular := stride.Stride{Kind: stride.Symbolic}, stride.Stride{Kind: stride.Irregular}
	unlessWrapped := func(amount int64) stride.Stride { return stride.Stride{Amount: amount, AssumesNoWrap: true} }
	for place, want := range map[string]stride.Stride{
		"a[n]":               {},
		"a[index[n] / n]":    {},
		"a[n ? 1 : m]":       {},
		"a[i - i]":           {},
		"a[i]":               {Amount: 8},
		"a[3 * i + n]":       {Amount: 24},
		"a[n - i]":           {Amount: -8},
		"a[-100 * i]":        {Amount: -800},
		"a[2 * (i + i)]":     {Amount: 32},
		"(a + i)[i]":         {Amount: 16},
		"a[(long)i << 2]":    {Amount: 32},
		"rows[i][n]":         {Amount: 80},
		"rows[n][i]":         {Amount: 8},
		"points[i].z":        {Amount: 12},
		"((char *)a)[i]":     {Amount: 1},
		"a[i + 1ul]":         {Amount: 8},
		"a[i + 1u]":          unlessWrapped(8),
		"a[(char)i]":         unlessWrapped(8),
		"a[i << 1]":          unlessWrapped(16),
		"a[i * n]":           symbolic,
		"a[m * i + i]":       symbolic,
		"a[i * (1l << 40)]":  symbolic,
		"a[i * 1000000000l]": symbolic,
		"a[i * i]":           irregular,
		"a[i / 2]":           irregular,
		"a[i % n]":           irregular,
		"a[1 << i]":          irregular,
		"a[index[i]]":        irregular,
		"a[n ? i : 0]":       irregular,
		"a[(_Bool)i]":        irregular,
		"a[(int)(0.5 * i)]":  irregular,
	} {
		t.Run(place, func(t *testing.T) {
			module := compiletest.Module(t, fmt.Sprintf(program, place), compile.Options{}, "forward")
			loop := ir.All[*ir.Loop](compiletest.Construct(module))[0]
			counter := loop.Body.Params[0]
			strides := stride.New(func(v ir.Value) (stride.Stride, bool) {
				if v == counter {
					return stride.By(counter.Type(), 1), true
				}
				return stride.Stride{}, false
			})
			stores := ir.All[*ir.Store](loop.Body)
			if got := strides.Of(stores[len(stores)-1].Address); got != want {
				t.Errorf("got %+v, want %+v", got, want)
			}
		})
	}
}
