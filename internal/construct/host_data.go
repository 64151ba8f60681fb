package construct

import (
	"slices"

	"accgo/internal/directive"
	"accgo/internal/ir"
	"accgo/internal/source"
)

// SlotFor gives the storage from which the body of host_data takes the address of something that is spelled so.
// isPointer says that the address is its value.
type SlotFor func(spelling source.Range, isPointer bool) ir.Value

// HostData lowers the start of a host_data construct. Each slot gets the device address, or the host's if the
// if clause is false.
func (f *Function) HostData(site Site, slotFor SlotFor) {
	l := f.at(site)
	condition := l.ifOrTrue()
	seen := map[string]bool{}
	l.eachItem(l.All(directive.UseDeviceClause), func(it item) {
		l.symbol(it)
		steps := l.stepsToAddress(it)
		spelling := it.Range
		if len(steps) < len(it.Steps) {
			spelling.End = max(it.Steps[len(steps)].At, it.Name.End)
		}
		if len(steps) == 0 {
			spelling = it.Name
		}
		name := l.language.Spell(spelling)
		if seen[name] {
			return
		}
		seen[name] = true
		place := l.place(it, steps)
		if place.IsBitField {
			l.Rejectf(it.Start, "the bit-field '%s' cannot appear in '%s'", it.Text, it.clause.Name)
		}
		host := place.Address
		isPointer := host.Type().Elem.Kind == ir.PointerKind
		if isPointer {
			host = f.b.Load(host)
		}
		offset := l.offsetOfSection(it, steps, place.Address.Type().Elem)
		host = f.b.Convert(host, ir.Address)
		slot := slotFor(spelling, isPointer)
		f.b.Store(host, slot)
		use := &ir.UseDevice{Source: l.source(), Name: name, IfPresent: l.Has(directive.IfPresentClause)}
		use.Host = l.moved(host, offset)
		back := f.b.Binary(ir.Sub, ir.Index(0), offset)
		f.b.If(condition, func() { f.b.Store(l.moved(ir.Emit(f.b, ir.Address, use), back), slot) }, nil)
	})
}

func (l lowering) moved(address, bytes ir.Value) ir.Value {
	if offset, isConstant := ir.AsInt(bytes); isConstant && offset == 0 {
		return address
	}
	return l.b.Convert(l.b.Offset(address, bytes, ir.Byte), ir.Address)
}

// offsetOfSection returns the bytes from the start of an array of type t to the item's section. Each section of an
// array may have been mapped by itself.
func (l lowering) offsetOfSection(it item, steps []directive.Step, t *ir.Type) ir.Value {
	isIndexed := t.Kind == ir.ArrayKind || t.IsDataPointer()
	if len(steps) == len(it.Steps) || !isIndexed || !t.Elem.IsComplete() || t.Elem.HasVariableSize() {
		return ir.Index(0)
	}
	lower := it.Steps[len(steps)].Lower
	if lower.Empty() {
		return ir.Index(0)
	}
	return l.b.Binary(ir.Mul, l.integer(lower, it.clause), ir.Index(t.Elem.Size()))
}

// stepsToAddress returns the steps of an item that lead to a pointer, an array or a struct. A section stands for all
// of its array, and so does an element that is no pointer.
func (l lowering) stepsToAddress(it item) []directive.Step {
	steps := it.Steps
	if first := slices.IndexFunc(steps, func(step directive.Step) bool { return step.IsSection }); first >= 0 {
		steps = steps[:first]
	}
	for len(steps) > it.TrailingSubscripts() {
		var isPointer bool
		l.front.Scratch(func() { isPointer = l.place(it, steps).Address.Type().Elem.Kind == ir.PointerKind })
		if isPointer {
			break
		}
		steps = steps[:len(steps)-1]
	}
	return steps
}
