package depend

import (
	"fmt"
	"maps"
	"slices"
	"sync"

	"accgo/internal/ir"
)

// Footprint is the memory that a region reaches through one pointer.
type Footprint struct {
	// name is the pointer's.
	name string
	nest *Nest
	// element is the size of the innermost elements, in which sections are counted.
	// isFlat says that the pointer's own elements are those.
	element int64
	isFlat  bool
	// incoming is what must hold the host's values, since it is read or is written only in part.
	incoming, written []*extent
	// IsUncertain says that the accesses may miss a part of the range, which then need not even exist.
	IsUncertain bool
	// Type is the pointer's, as the sections count it: an array's rows are flattened, and void is bytes.
	Type *ir.Type

	// rows has the extents within each further level, if the elements are pointers to rows that can be mapped too.
	rows       [][]*extent
	WritesRows bool
	// Pointers has the offset in an element of each other pointer that the region follows.
	Pointers []int64
}

// Footprint works out what is reached through a pointer from outside the region. If that cannot be
// done it returns the op that stands in the way. mayLoad says which loads give the same on the host.
func (n *Nest) Footprint(pointer ir.Value, mayLoad func(*ir.Load) bool) (f *Footprint, obstacle ir.Op) {
	element := flatElement(pointer.Type())
	if n.gaveUp || !element.IsComplete() {
		return nil, nil
	}
	f = &Footprint{
		name: n.spell(pointer), nest: n, element: max(element.Size(), 1), isFlat: element == pointer.Type().Elem,
		Type: ir.PointerTo(element),
	}
	if !attempt(func() { obstacle = f.collect(n.opaque(pointer), mayLoad) }) || obstacle != nil {
		return nil, obstacle
	}
	return f, nil
}

// flatElement returns the type in which a section of a pointer's target is counted.
func flatElement(pointer *ir.Type) *ir.Type {
	if element := pointer.Elem.Innermost(); element.Kind != ir.VoidKind {
		return element
	}
	return ir.Byte.Qualified(pointer.Elem.Qualifiers)
}

func (f *Footprint) collect(root *symbol, mayLoad func(*ir.Load) bool) (obstacle ir.Op) {
	n := f.nest
	for _, escape := range n.escapes {
		if escape.root == root && len(escape.levels) == 1 {
			return n.mention(escape).Op
		}
	}
	for _, a := range n.accesses {
		if a.root == root && len(a.levels) == 1 && !f.add(a, mayLoad) {
			return n.mention(a).Op
		}
	}
	if !f.collectRows(root, mayLoad) {
		f.collectPointers(root)
	}
	// What is copied out but not written must have been copied in.
	isWrittenWhole := len(f.written) == 1 && f.written[0].isDense && f.isOfWholeElements(f.written[0])
	if !isWrittenWhole {
		for _, x := range f.written {
			f.incoming = n.merged(f.incoming, x)
		}
	}
	return nil
}

// add reports whether the host can work out what an access reaches.
func (f *Footprint) add(a *access, mayLoad func(*ir.Load) bool) bool {
	n := f.nest
	extents := n.extentsOf(a, 0)
	if extents == nil || isLoose(extents) {
		return false
	}
	for _, x := range extents {
		if !n.areKnownOnHost(slices.Concat([]poly{x.low, x.high}, x.needs, x.runs), mayLoad) {
			return false
		}
		// A section is rounded to whole elements, and the last of those may be cut short, as a flexible array is.
		f.IsUncertain = f.IsUncertain || n.isConditional(a) || !f.isOfWholeElements(x)
		if a.Writes {
			f.written = n.merged(f.written, x)
		} else {
			f.incoming = n.merged(f.incoming, x)
		}
	}
	return true
}

func (n *Nest) areKnownOnHost(polys []poly, mayLoad func(*ir.Load) bool) bool {
	isOnlyOnDevice := func(load *access) bool { return !mayLoad(load.op.(*ir.Load)) }
	return !slices.ContainsFunc(n.symbolsOf(polys...), func(s *symbol) bool {
		return slices.ContainsFunc(s.loads, isOnlyOnDevice) || !n.areKnownOnHost(s.candidates, mayLoad)
	})
}

// isConditional reports whether an access depends on a condition that its extent does not reflect.
func (n *Nest) isConditional(a *access) bool {
	isData := func(s *symbol) bool { return !s.isCounter() && !s.isEarly }
	return !a.isCertain || slices.ContainsFunc(a.guards, func(g guard) bool {
		return g.isVague || slices.ContainsFunc(n.symbolsOf(g.poly), isData)
	})
}

func (f *Footprint) isOfWholeElements(x *extent) bool {
	element := constant(f.element)
	return len(x.low.modulo(element)) == 0 && len(x.high.modulo(element)) == 0
}

// Section is a range of elements, with its spelling.
type Section struct {
	Lower, Extent ir.Value
	Text          string
}

// Sections is what to allocate, to copy in and to copy out, any of which may be nil.
type Sections struct {
	Whole, In, Out *Section
	// Rows has a section for each further level, outermost first.
	Rows []*Section
}

// Build builds the sections, which are empty where they turn out not to be right. onHost gives what the host uses in
// place of the region's operands.
func (f *Footprint) Build(b *ir.Builder, onHost map[ir.Value]ir.Value) Sections {
	e := f.nest.newEmitter(b)
	maps.Copy(e.hoister.Known, onHost)
	all := slices.Clone(f.incoming)
	for _, x := range f.written {
		all = f.nest.merged(all, x)
	}
	// A subscript that would trap is under some guard, and says nothing of what is there.
	head := ir.NewBuilder(b.At)
	trapped := sync.OnceValue(func() ir.Value { return head.Slot(ir.Truth(false)) })
	e.hoister.OnTrap = func(b *ir.Builder, traps ir.Value) {
		b.Store(b.Binary(ir.Or, b.Load(trapped()), traps), trapped())
	}
	_, _, isRight := e.hull(all)
	for _, extents := range f.rows {
		_, _, areRowsRight := e.hull(extents)
		isRight = e.both(isRight, areRowsRight)
	}
	if len(head.Region.Ops) > 0 {
		b.Region.Ops = slices.Concat(head.Region.Ops, b.Region.Ops)
		isRight = e.both(isRight, b.Not(b.Load(trapped())))
	}
	e.hoister.OnTrap = nil
	built := map[string]*Section{"": nil}
	section := func(extents []*extent) *Section {
		key := ""
		for _, x := range extents {
			key += fmt.Sprint(x.low, x.high, x.runs)
		}
		if _, done := built[key]; !done {
			built[key] = e.section(extents, f.element, isRight)
			built[key].Text = f.spell(extents)
		}
		return built[key]
	}
	sections := Sections{Whole: section(all), In: section(f.incoming), Out: section(f.written)}
	row := f.Type.Elem
	for _, extents := range f.rows {
		row = row.Elem
		sections.Rows = append(sections.Rows, e.section(extents, max(row.Size(), 1), isRight))
		sections.Whole.Text = f.nest.Notation.Element(sections.Whole.Text, "")
	}
	return sections
}

// section builds the elements of a size that some extents span.
func (e *emitter) section(extents []*extent, element int64, isRight ir.Value) *Section {
	low, high, _ := e.hull(extents)
	lower := e.floor(low, element)
	upper := e.floor(e.Binary(ir.Add, high, ir.Index(element-1)), element)
	return &Section{Lower: lower, Extent: e.Select(isRight, e.Binary(ir.Sub, upper, lower), ir.Index(0))}
}

func (e *emitter) floor(bytes ir.Value, unit int64) ir.Value {
	isNegative := e.Compare(ir.Less, bytes, ir.Index(0))
	return e.Binary(ir.Div, e.Select(isNegative, e.Binary(ir.Sub, bytes, ir.Index(unit-1)), bytes), ir.Index(unit))
}

// spell writes a section as a clause would, if it is simple enough.
func (f *Footprint) spell(extents []*extent) string {
	lower, isLowerKnown := f.nest.spellPoly(extents[0].low, f.element)
	length, isLengthKnown := f.nest.spellPoly(extents[0].high.minus(extents[0].low), f.element)
	if len(extents) > 1 || !f.isFlat || !isLowerKnown || !isLengthKnown {
		return f.nest.Notation.Element(f.name, "")
	}
	return f.nest.Notation.Section(f.name, lower, length)
}
