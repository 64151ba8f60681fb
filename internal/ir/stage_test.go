package ir_test

import (
	"strings"
	"testing"

	"accgo/internal/compile"
	"accgo/internal/compile/compiletest"
	"accgo/internal/ir"
)

const scale = `
void scale(int n, float *a) {
#pragma acc kernels
  for (int i = 0; i < n; i++)
    a[i] *= 2;
}`

// TestStages claims that a module is further on, or less far on, than it is.
func TestStages(t *testing.T) {
	cases := []struct {
		afterPass string
		claimed   ir.Stage
		problem   string
	}{
		{"implied-gang", ir.Captured, "it uses a host variable"},
		{"capture", ir.Lowered, "*ir.DevicePointer"},
		{"schedule", ir.Outlined, "*ir.Site"},
		{"outline", ir.Partitioned, "*ir.Gangs"},
		{"storage", ir.Final, "*ir.Compute"},
	}
	for _, c := range cases {
		t.Run(c.afterPass, func(t *testing.T) {
			module := compiletest.Module(t, scale, compile.Options{}, c.afterPass)
			module.Stage = c.claimed
			if err := module.Verify(); err == nil || !strings.Contains(err.Error(), c.problem) {
				t.Errorf("as %v: got %v, want a problem with %q", c.claimed, err, c.problem)
			}
		})
	}
}
