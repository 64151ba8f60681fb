package simd

import "accgo/internal/ir"

// Size returns about how many instructions Emit builds, which is what LLVM's time follows.
func (p *Plan) Size(module *ir.Module) (size int) {
	unknown := ir.NewRegion(ir.Long, ir.Long)
	var counters []ir.Value
	for _, counter := range p.Body.Params {
		counters = append(counters, unknown.AddParam(counter.Type()))
	}
	volume := Small()
	if p.PrefetchedBytes() > 0 {
		volume.OverflowsCore = unknown.AddParam(ir.Bool)
	}
	p.Emit(&ir.Builder{Region: unknown}, module, counters, unknown.Params[0], unknown.Params[1], volume)
	unknown.Walk(func(o ir.Op) bool {
		switch t := o.Type(); {
		case is[*ir.Alloca](o) || is[*ir.Cast](o) && t.Lane().Kind == ir.PointerKind:
		case t.Kind == ir.VectorKind && !is[*ir.Shuffle](o) && !is[*ir.Splat](o):
			size += int(max(t.Size()/p.machine.Bytes, 1))
		default:
			size++
		}
		return true
	})
	if p.Jammed != nil {
		size += p.Jammed.Size(module)
	}
	if p.Ragged != nil {
		size += p.Ragged.Size(module)
	}
	return size
}
