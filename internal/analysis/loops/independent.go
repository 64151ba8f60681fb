package loops

import (
	"accgo/internal/analysis/flow"
	"accgo/internal/ir"
)

// MarkIndependentAccesses marks the accesses that carry no dependence, in the body of an independent loop.
// Private storage is never among them, since on a CPU one copy serves many iterations.
func MarkIndependentAccesses(body *ir.Region) {
	mark := func(access *ir.Access, address ir.Value) {
		access.Independent = !access.Volatile && access.Ordering == ir.NotAtomic && flow.IsFromOutside(address)
	}
	for _, o := range ir.All[ir.Op](body) {
		switch o := o.(type) {
		case *ir.Load:
			mark(&o.Access, o.Address)
		case *ir.Store:
			mark(&o.Access, o.Address)
		case *ir.VectorLoad:
			mark(&o.Access, o.Address)
		case *ir.VectorStore:
			mark(&o.Access, o.Address)
		}
	}
}
