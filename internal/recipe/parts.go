package recipe

import (
	"slices"

	"accgo/internal/ir"
)

// Footprint returns the bytes that a recipe's init allocates, with each piece rounded up to a unit.
func Footprint(b *ir.Builder, r *ir.Recipe, bounds []ir.Value, unit int64) ir.Value {
	rounded := func(bytes ir.Value) ir.Value {
		return b.Binary(ir.Mul, b.DivideUp(bytes, ir.Index(unit)), ir.Index(unit))
	}
	if len(bounds) == 0 {
		return rounded(ir.Index(r.Elem.Size()))
	}
	total, sections, t := ir.Index(0), ir.Index(1), r.Elem
	for i, outer := range slices.Backward(bounds) {
		extent := b.Part(outer, ir.Extent)
		if t.Kind == ir.PointerKind || i == len(bounds)-1 {
			each := rounded(b.Binary(ir.Mul, b.Span(outer), b.SizeOf(t.Elem, bounds[:i])))
			total = b.Binary(ir.Add, total, b.Binary(ir.Mul, sections, each))
		}
		sections, t = b.Binary(ir.Mul, sections, extent), t.Elem
	}
	return total
}

// CombineAtomically is a reduction's combiner for an original that other threads update too.
func CombineAtomically(outer *ir.Builder, r *ir.Recipe, original, private ir.Value, bounds []ir.Value) {
	b := &builder{Builder: *outer, recipe: r}
	b.eachElement([]ir.Value{original, private}, bounds, func(elements []ir.Value) {
		b.eachScalar([]scalar{{address: elements[0]}, {address: elements[1]}}, func(at []scalar) {
			partial, target := b.read(at[1]), at[0]
			fitsWord := partial.Type().IsReal() && partial.Type().Size() <= 8
			if fitsWord && target.field.Width == 0 && target.access.Align == 0 {
				UpdateAtomically(&b.Builder, r.Operator, target.address, partial)
				return
			}
			lock := target.address
			if target.field.Width > 0 {
				// Bit-fields share bytes.
				lock = ir.Number(ir.Address, 0)
			}
			update := func() { b.write(Combine(&b.Builder, r.Operator, b.read(target), partial), target) }
			ir.Do(&b.Builder, &ir.Critical{Address: lock, Body: b.Block(update)})
		})
	})
}

// UpdateAtomically combines a value into a real scalar that a processor can exchange.
func UpdateAtomically(b *ir.Builder, operator ir.Operator, address, value ir.Value) {
	body := ir.NewRegion(value.Type())
	b.Into(body, func() { body.Result = Combine(b, operator, body.Params[0], value) })
	ir.Emit(b, value.Type(), &ir.AtomicUpdate{Address: address, Ordering: ir.Relaxed, Body: body})
}
