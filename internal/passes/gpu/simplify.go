package gpu

import (
	"accgo/internal/ir"
	"accgo/internal/passes/pass"
)

// Simplify replaces what a GPU lacks, or does badly, so that the later passes need not know it. Debug information
// goes, formats of printf lose some lengths, small copies become loads and stores, and storage becomes variables.
//
//	%p = accgo.allocate %bytes            %p = cir.alloca %bytes
//	cir.copy %to, %from, 8         =>     %w = cir.load %from
//	accgo.release %p                      cir.store %w, %to
func Simplify(c *pass.Context) {
	for function := range functions(c) {
		body := function.Body
		body.Rewrite(func(b *ir.Builder, o ir.Op) ir.Value { return simplifyOp(c.Module, b, o) })
		if !function.IsRegion {
			failProbes(body)
		}
		// As loads, the words can be read-only or cached.
		moveInWords(body, fewWords)
		body.RemoveUnused()
	}
}

func simplifyOp(module *ir.Module, b *ir.Builder, o ir.Op) ir.Value {
	switch o := o.(type) {
	case *ir.Call:
		simplifyFormat(module, b, o)
	case *ir.Allocate:
		array := ir.ArrayOf(o.Type().Elem, ir.UnknownLength)
		return b.Decay(ir.Emit(b, ir.PointerTo(array), &ir.Alloca{Bytes: o.Bytes}))
	case *ir.Describe, *ir.Release:
		return nil
	}
	b.Append(o)
	return nil
}

// failProbes makes each accgo.readable false. Code on a GPU cannot ask what memory there is.
func failProbes(region *ir.Region) {
	ir.Expand(region, func(*ir.Builder, *ir.Readable) ir.Value { return ir.Truth(false) })
}
