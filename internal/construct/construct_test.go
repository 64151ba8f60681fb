package construct_test

import (
	"slices"
	"strconv"
	"strings"
	"testing"

	"accgo/internal/device"
	"accgo/internal/directive"
	"accgo/internal/ir"
)

func newProgram() *toy {
	return newToy(map[string]*ir.Type{"a": ir.ArrayOf(ir.Double, 100), "sum": ir.Double, "n": ir.Int})
}

func (t *toy) do(counter, first, last string) *doLoop {
	return &doLoop{t: t, counter: counter, first: first, last: last, step: 1}
}

func requireValid(t *testing.T, p *toy) {
	t.Helper()
	if len(p.report.List) > 0 {
		t.Fatalf("unexpected diagnostics: %v", p.report.List)
	}
	if err := p.module.Verify(); err != nil {
		t.Fatal(err)
	}
}

func TestCombinedConstruct(t *testing.T) {
	p := newProgram()
	original := p.addresses["sum"]
	reduction := p.clause(directive.ReductionClause, "sum")
	reduction.Operator = ir.Add
	site := p.site(directive.ParallelLoop,
		p.clause(directive.CopyInClause, "a 10 n"), p.clause(directive.AsyncClause, "3"),
		p.clause(directive.GangClause), p.clause(directive.CollapseClause, "2"), reduction)
	var sumInBody ir.Value
	outer := p.do("i", "1", "n")
	outer.inner = p.do("j", "1", "8")
	outer.inner.body = func() { sumInBody = p.addresses["sum"] }
	compute := p.combined(site, outer)
	requireValid(t, p)

	entries := compute.Entries()
	if len(entries) != 2 || entries[0].Clause != ir.CopyIn || entries[1].Clause != ir.ReductionCopy {
		t.Fatalf("want a copyin and the reduction's copy in:\n%s", p.module)
	}
	if entries[0].Name != "a(10 for n)" || !ir.IsInt(entries[0].Bounds[0].(*ir.Bounds).Lower, 10) {
		t.Errorf("the section is %q, in:\n%s", entries[0].Name, p.module)
	}
	if !ir.IsInt(compute.Async, 3) || len(ir.All[*ir.DataExit](p.Region)) != 2 {
		t.Errorf("want queue 3 and two exits in:\n%s", p.module)
	}
	loop := ir.All[*ir.Loop](compute.Body)[0]
	if loop.Mode != ir.Independent || loop.Level != ir.Gang || len(loop.Dimensions) != 2 {
		t.Errorf("want an independent gang loop of two dimensions in:\n%s", p.module)
	}
	if !ir.IsReduction(sumInBody) || sumInBody != loop.Privates[0] || p.addresses["sum"] != original {
		t.Errorf("the loop's copy must hide the original in the body, and only there")
	}
}

func TestDeviceTypeGivesALoopForEachVariant(t *testing.T) {
	p := newProgram()
	group := p.clause(directive.DeviceTypeClause)
	group.Devices = device.Sim
	seq := p.clause(directive.SeqClause)
	seq.Group = group
	compute := p.combined(p.site(directive.KernelsLoop, group, seq), p.do("i", "1", "n"))
	requireValid(t, p)

	var modes []ir.Mode
	for _, loop := range ir.All[*ir.Loop](compute.Body) {
		modes = append(modes, loop.Mode)
	}
	if want := []ir.Mode{ir.Auto, ir.Seq}; !slices.Equal(modes, want) {
		t.Errorf("the modes are %v, want %v", modes, want)
	}
}

func TestTripCounts(t *testing.T) {
	for _, c := range []struct{ first, last, step, want int64 }{
		{1, 10, 1, 10}, {1, 10, 4, 3}, {1, 9, 4, 3}, {5, 5, 7, 1}, {6, 5, 1, 0},
		{10, 1, -3, 4}, {1, 10, -1, 0}, {-1 << 31, 1<<31 - 2, 1, 1<<32 - 1},
	} {
		p := newProgram()
		loop := p.do("i", strconv.FormatInt(c.first, 10), strconv.FormatInt(c.last, 10))
		loop.step = c.step
		compute := p.combined(p.site(directive.ParallelLoop), loop)
		requireValid(t, p)
		count := ir.All[*ir.Loop](compute.Body)[0].Dimensions[0].Count
		if got, ok := ir.AsInt(count); !ok || got != c.want {
			t.Errorf("do i = %d, %d, %d runs %d times, want %d", c.first, c.last, c.step, got, c.want)
		}
	}
}

func TestAutoLoopThatChangesItsBoundIsNotCounted(t *testing.T) {
	for _, changesBound := range []bool{false, true} {
		p := newProgram()
		loop := p.do("i", "1", "n")
		if changesBound {
			loop.body = func() { p.Store(p.value("0"), p.addresses["n"]) }
		}
		site := p.site(directive.KernelsLoop)
		p.combined(site, loop)
		if got := p.acc.UncountedLoops(false)[site.Extent.Start]; got != changesBound {
			t.Errorf("uncounted is %v where the body changes the bound is %v", got, changesBound)
		}
	}
}

func TestSeveralWaitsGoBeforeTheirDirective(t *testing.T) {
	p := newProgram()
	p.acc.Executable(p.site(directive.Update,
		p.clause(directive.HostClause, "a"), p.clause(directive.WaitClause, "1"), p.clause(directive.WaitClause, "2")))
	requireValid(t, p)

	var kinds []ir.Directive
	for _, executable := range ir.All[*ir.Executable](p.Region) {
		kinds = append(kinds, executable.Directive)
	}
	if want := []ir.Directive{ir.Wait, ir.Wait, ir.Update}; !slices.Equal(kinds, want) {
		t.Errorf("the directives are %v, want %v", kinds, want)
	}
}

func TestErrorsAreInTheFrontEndsWords(t *testing.T) {
	for want, lower := range map[string]func(p *toy){
		"'a(90 for 20)' reaches past the end": func(p *toy) {
			p.acc.Data(p.site(directive.Data, p.clause(directive.CopyClause, "a 90 20")), func() {})
		},
		"'sum' has type '8 bytes'": func(p *toy) {
			p.acc.Executable(p.site(directive.Wait, p.clause(directive.AsyncClause, "sum")))
		},
		"'pi' in 'private' is not a variable": func(p *toy) {
			p.acc.Compute(p.site(directive.Serial, p.clause(directive.PrivateClause, "pi")), func() {})
		},
		"needs 2 nested 'do' loops": func(p *toy) {
			p.combined(p.site(directive.ParallelLoop, p.clause(directive.CollapseClause, "2")), p.do("i", "1", "n"))
		},
		"a 'gang' loop cannot be inside a 'vector' loop": func(p *toy) {
			outer := p.do("i", "1", "n")
			outer.body = func() { p.loop(p.site(directive.Loop, p.clause(directive.GangClause)), p.do("j", "1", "n")) }
			p.combined(p.site(directive.ParallelLoop, p.clause(directive.VectorClause)), outer)
		},
		"'n' in 'link' must be at file scope": func(p *toy) {
			p.acc.Declare(p.site(directive.Declare, p.clause(directive.LinkClause, "n")), func() {})
		},
		"'auto' clause cannot appear with 'seq'": func(p *toy) {
			p.site(directive.Loop, p.clause(directive.SeqClause), p.clause(directive.AutoClause))
		},
	} {
		p := newProgram()
		lower(p)
		if list := p.report.List; len(list) != 1 || !strings.Contains(list[0].Message, want) {
			t.Errorf("got %v, want one error with %q", list, want)
		}
	}
}
