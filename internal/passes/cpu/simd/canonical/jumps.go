package canonical

import (
	"slices"

	"accgo/internal/analysis/flow"
	"accgo/internal/ir"
)

// BreakableBlock makes a block that Break and Continue leave.
func BreakableBlock(b *ir.Builder, body *ir.Region) {
	never := &ir.Region{Result: ir.Truth(false)}
	ir.Do(b, &ir.For{BodyFirst: true, Condition: never, Body: body, Step: &ir.Region{}})
}

// HasJump reports whether a loop's body has a jump of one kind that belongs to that loop.
func HasJump[Jump ir.Op](body *ir.Region) (found bool) {
	body.Walk(func(o ir.Op) bool {
		found = found || ir.Is[Jump](o)
		return !ir.Is[*ir.For](o)
	})
	return found
}

// MayJump reports whether an op may leave the innermost loop's iteration.
func MayJump(o ir.Op) bool {
	return HasJump[*ir.Break](flow.Alone(o)) || HasJump[*ir.Continue](flow.Alone(o))
}

// removeFinalJumps turns "if (c) { a; jump; } b" into "if (c) a; else b", in code that ends where the jump goes.
func removeFinalJumps[Jump ir.Op](r *ir.Region, replace func(*ir.Builder, Jump)) {
	for i, o := range r.Ops {
		if jump, ok := o.(Jump); ok {
			r.Ops = r.Ops[:i]
			replace(&ir.Builder{Region: r, At: o.Pos()}, jump)
			return
		}
		branch, ok := o.(*ir.If)
		if !ok {
			continue
		}
		rest := r.Ops[i+1:]
		switch {
		case alwaysJumps[Jump](branch.Then):
			branch.Else.Ops = append(branch.Else.Ops, rest...)
		case alwaysJumps[Jump](branch.Else):
			branch.Then.Ops = append(branch.Then.Ops, rest...)
		case len(rest) > 0:
			continue
		}
		r.Ops = r.Ops[:i+1]
		removeFinalJumps(branch.Then, replace)
		removeFinalJumps(branch.Else, replace)
		return
	}
}

func alwaysJumps[Jump ir.Op](r *ir.Region) bool {
	return slices.ContainsFunc(r.Ops, func(o ir.Op) bool {
		branch, ok := o.(*ir.If)
		return ir.Is[Jump](o) || ok && alwaysJumps[Jump](branch.Then) && alwaysJumps[Jump](branch.Else)
	})
}

// RemoveFinalContinues drops the jumps to where a loop's body would go anyway.
func RemoveFinalContinues(body *ir.Region) {
	removeFinalJumps(body, func(*ir.Builder, *ir.Continue) {})
}
