// Package canonical copies a loop's body into the form that the vectoriser works on: If with no result, For, Break,
// Continue, and ops on scalars, with its routines inlined.
package canonical

import (
	"slices"

	"accgo/internal/ir"
)

// Copy returns a loop's body in the canonical form, with values in place of those from outside. It also returns what
// each loop that was a construct would gain from the lanes, and what each Intrinsic that LLVM does not know stands for.
func Copy(
	body *ir.Region, values map[ir.Value]ir.Value, gain func(*ir.Loop) float64,
) (*ir.Region, map[ir.Op]float64, map[string]HostPart) {
	s := &structurer{gain: gain, gains: map[ir.Op]float64{}, hostParts: map[string]HostPart{}}
	region := s.copyOf(body, values)
	RemoveFinalContinues(region)
	if HasJump[*ir.Continue](region) {
		inner := &ir.Region{Ops: region.Ops}
		region.Ops = nil
		BreakableBlock(&ir.Builder{Region: region}, inner)
	}
	splitComplex(region)
	return region, s.gains, s.hostParts
}

// structurer copies code into the canonical form.
type structurer struct {
	gain func(*ir.Loop) float64
	// gains holds what each loop that was an ir.Loop would gain from having the lanes itself.
	gains     map[ir.Op]float64
	hostParts map[string]HostPart
	// callers is the routines that are being inlined, outermost first.
	callers []*ir.Function
}

func (s *structurer) copyOf(source *ir.Region, values map[ir.Value]ir.Value) *ir.Region {
	region := source.Clone(values)
	for _, loop := range ir.All[*ir.Loop](source) {
		s.gains[values[loop].(ir.Op)] = s.gain(loop)
	}
	region.Rewrite(s.canonical)
	return region
}

func (s *structurer) canonical(b *ir.Builder, o ir.Op) ir.Value {
	switch o := o.(type) {
	case *ir.Describe:
	case *ir.Call:
		return s.inline(b, o)
	case *ir.Loop:
		s.sequential(b, o)
	case *ir.Switch:
		expandSwitch(b, o)
	case *ir.Copy:
		expandCopy(b, o)
	case *ir.Fill:
		expandFill(b, o)
	case *ir.If:
		return withoutResult(b, o)
	case *ir.Goto, *ir.Label:
		Refuse("it has a 'goto'")
	default:
		return b.Refold(o)
	}
	return nil
}

// withoutResult gives a branch two arms, and passes its result through a variable.
func withoutResult(b *ir.Builder, branch *ir.If) ir.Value {
	if branch.Type().Kind == ir.VoidKind {
		b.Append(branch)
		if branch.Else == nil {
			branch.Else = &ir.Region{}
		}
		return nil
	}
	result := b.Temporary(branch.Type())
	for _, arm := range branch.Regions() {
		b.Into(arm, func() { b.Store(arm.Result, result) })
		arm.Result = nil
	}
	ir.Do(b, &ir.If{Condition: branch.Condition, Then: branch.Then, Else: branch.Else})
	return b.Load(result)
}

// When builds a branch with an empty second arm.
func When(b *ir.Builder, condition ir.Value, then func()) {
	ir.Do(b, &ir.If{Condition: condition, Then: b.Block(then), Else: &ir.Region{}})
}

// sequential turns an inner loop construct into plain loops.
func (s *structurer) sequential(b *ir.Builder, loop *ir.Loop) {
	counters := map[ir.Value]ir.Value{}
	var nest func(depth int)
	nest = func(depth int) {
		if depth == len(loop.Dimensions) {
			loop.Body.Replace(counters)
			b.Append(loop.Body.Ops...)
			return
		}
		d := loop.Dimensions[depth]
		made := b.Iterate(d, ir.Index(0), d.Count, func(counter ir.Value) {
			counters[loop.Body.Params[depth]] = counter
			nest(depth + 1)
		})
		if depth == len(loop.Dimensions)-1 {
			s.gains[made] = s.gains[loop]
		}
	}
	nest(0)
}

// expandSwitch makes each case a block that runs if it matches or the one before it ran to its end.
func expandSwitch(b *ir.Builder, choice *ir.Switch) {
	matches, anyMatches := matchCases(b, choice)
	BreakableBlock(b, b.Block(func() {
		isEntered := ir.Truth(false)
		// What stands before the first case never runs.
		block := &ir.Region{}
		for _, o := range choice.Body.Ops {
			switch o := o.(type) {
			case *ir.Alloca:
				b.Append(o)
			case *ir.Case:
				if isDefault := o.Low == nil; isDefault {
					matches[o] = b.Not(anyMatches)
				}
				isEntered = b.Binary(ir.Or, isEntered, matches[o])
				block = &ir.Region{}
				ir.Do(b, &ir.If{Condition: isEntered, Then: block, Else: &ir.Region{}})
			default:
				block.Ops = append(block.Ops, o)
			}
		}
	}))
}

// matchCases builds the test of each case but the default, and the test that any of them passes.
func matchCases(b *ir.Builder, choice *ir.Switch) (matches map[*ir.Case]ir.Value, anyMatches ir.Value) {
	matches, anyMatches = map[*ir.Case]ir.Value{}, ir.Truth(false)
	for _, label := range ir.All[*ir.Case](choice.Body) {
		if !slices.Contains(choice.Body.Ops, ir.Op(label)) || HasJump[*ir.Continue](choice.Body) {
			Refuse("it has a 'switch' that is not a plain list of cases")
		}
		if label.Low == nil {
			continue
		}
		fromLow := b.Compare(ir.GreaterEqual, choice.Value, label.Low)
		toHigh := b.Compare(ir.LessEqual, choice.Value, label.High)
		matches[label] = b.Binary(ir.And, fromLow, toHigh)
		anyMatches = b.Binary(ir.Or, anyMatches, matches[label])
	}
	return matches, anyMatches
}
