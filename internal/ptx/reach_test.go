package ptx

import (
	"maps"
	"slices"
	"testing"

	"accgo/internal/ir"
)

func TestReached(t *testing.T) {
	kernels := &Record{
		Imports: []string{"used", "unused"},
		Needs:   map[string]ir.Needs{ir.AllKernels: {Imports: []string{"used"}}},
	}
	routines := &Record{
		Imports: []string{"old", "absent"},
		Exports: []string{"used", "unused"},
		Needs:   map[string]ir.Needs{"used": {Imports: []string{"old"}}, "unused": {Imports: []string{"absent"}}},
	}
	// A record of ABI level 1 does not say which of its code needs which import.
	old := &Record{Imports: []string{"used", "missing"}, Exports: []string{"old"}}
	all := []*Record{kernels, routines, old}
	for name, test := range map[string]struct {
		from *Record
		want []string
	}{
		"kernels":    {kernels, []string{"missing", "old", "used"}},
		"no kernels": {routines, nil},
		"level 1":    {old, []string{"missing", "old", "used"}},
	} {
		if got := slices.Sorted(maps.Keys(test.from.Reached(all))); !slices.Equal(got, test.want) {
			t.Errorf("%s: reached %v, want %v", name, got, test.want)
		}
	}
}
