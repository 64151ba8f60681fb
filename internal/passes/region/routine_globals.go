package region

import (
	"slices"
	"sync"

	"accgo/internal/abi/rt"
	"accgo/internal/analysis/flow"
	"accgo/internal/ir"
	"accgo/internal/passes/pass"
)

// copyRoutineGlobals copies the variables that the construct's routines use with no declare directive.
func (d *clauseChooser) copyRoutineGlobals() {
	search := d.searchGlobals(true)
	byName := sync.OnceValue(func() *globalSearch { return d.searchGlobals(false) })
	for _, global := range search.found {
		operand := ir.Operand{Var: global, Name: global.Host.Variable.Name}
		if !search.isWritten[global] {
			d.add(ir.CopyIn, operand)
			continue
		}
		entry := d.add(ir.CopyClause, operand)
		// Perhaps no pointer leads to the writer, and the host writes the variable while the construct runs.
		if len(search.targets) > 0 && !byName().isWritten[global] {
			entry.Modifiers = ir.Uncertain
		}
	}
}

func (d *clauseChooser) searchGlobals(followsPointers bool) *globalSearch {
	search := &globalSearch{visited: map[*ir.Function]bool{}, isWritten: map[*ir.Global]bool{}}
	if followsPointers {
		search.targets = slices.Collect(d.Functions(func(f *ir.Function) bool { return f.TargetOf != nil }))
	}
	search.region(d.k.Body)
	for _, private := range flow.PrivatesOf(d.k.Compute) {
		search.recipe(private)
	}
	return search
}

// globalSearch finds the undeclared globals that a region and its routines use, in the order of their first uses.
type globalSearch struct {
	// targets is the routines that pointers to functions may stand for. With none, only calls by name count.
	targets   []*ir.Function
	visited   map[*ir.Function]bool
	found     []*ir.Global
	isWritten map[*ir.Global]bool
}

func (s *globalSearch) region(region *ir.Region) {
	for _, private := range ir.All[*ir.Private](region) {
		s.recipe(private)
	}
	uses := sync.OnceValue(func() flow.Uses { return flow.UsesIn(region) })
	region.EachUse(func(user ir.Op, place *ir.Value) {
		switch symbol := (*place).(type) {
		case *ir.Function:
			call, isCall := user.(*ir.Call)
			if len(s.targets) > 0 || !isCall || !call.ThroughPointer {
				s.routine(symbol)
			}
		case *ir.Global:
			s.someTargets(func(target *ir.Function) bool { return target.TargetOf == symbol })
			if !isUndeclared(symbol) || !symbol.Elem.IsComplete() || symbol.Elem.HasVariableSize() {
				return
			}
			wasWritten, isKnown := s.isWritten[symbol]
			s.isWritten[symbol] = wasWritten || uses().Through(symbol).Writes
			if !isKnown {
				s.found = append(s.found, symbol)
			}
		}
	})
}

func (s *globalSearch) recipe(private *ir.Private) {
	for _, routine := range flow.RoutinesOfRecipe(private) {
		s.routine(routine)
	}
}

func (s *globalSearch) routine(routine *ir.Function) {
	if s.visited[routine] {
		return
	}
	s.visited[routine] = true
	s.region(routine.Body)
	// Another file may call back through a pointer, which is why a function that is not exported is a target.
	if routine.PerDevice || routine.Name == rt.FindRoutine.Symbol {
		s.someTargets(func(target *ir.Function) bool { return target.Linkage != ir.Exported })
	}
}

func (s *globalSearch) someTargets(mayBeCalled func(*ir.Function) bool) {
	for _, target := range s.targets {
		if mayBeCalled(target) {
			s.routine(target)
		}
	}
}

func isUndeclared(global *ir.Global) bool {
	return global.HasDeviceCopy() && global.Host.Variable.Declared == ir.NoClause
}

func warnOfUndeclaredGlobals(c *pass.Context) {
	warned := map[*ir.Global]bool{}
	for routine := range c.Routines() {
		if !routine.HasDirective {
			continue
		}
		routine.Body.EachUse(func(user ir.Op, place *ir.Value) {
			global, ok := (*place).(*ir.Global)
			if !ok || user == nil || warned[global] || !needsDeclare(c, global) {
				return
			}
			warned[global] = true
			c.Warnf(user.Pos(), "acc-undeclared-global",
				"the routine '%s' uses '%s', which has no 'declare' directive; "+
					"a region that calls it copies the variable if it is not present",
				routine.SourceName, global.Host.Variable.Name)
		})
	}
}

func needsDeclare(c *pass.Context, global *ir.Global) bool {
	if !isUndeclared(global) || global.Host.IsLocal {
		return false
	}
	variable := global.Host.Variable
	return !variable.Type.Is(ir.Const) && !c.Module.File.IsInSystemHeader(variable.At)
}
