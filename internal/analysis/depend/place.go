package depend

import (
	"fmt"
	"slices"

	"accgo/internal/analysis/alias"
	"accgo/internal/analysis/flow"
	"accgo/internal/ir"
)

// place is an address: a root, and a path from it. Each level after the first starts at a row pointer, which the
// level before leads to. So a[i][j].x has one level of three steps if a is an array of arrays, and two levels if a is
// a table of pointers.
type place struct {
	root   *symbol
	levels []level
}

// level is a path within one block of memory.
type level struct {
	steps []step
	// slot is the load of the row pointer at which it starts.
	slot *access
	// isFlat says that a cast has made the steps no more than parts of a sum.
	isFlat bool
}

// step is a subscript, or a member if it has a record.
type step struct {
	index  expression
	stride int64
	// length is that of the array which a subscript selects from, or 0 if that is not known.
	length int64
	record *ir.Record
	member int
}

// offset returns the distance in bytes from the start of a level to its end.
func (l level) offset() expression {
	bytes := expression{poly: poly{}}
	for _, s := range l.steps {
		bytes = bytes.sum(expression{poly: s.index.scaled(s.stride), needs: s.index.needs})
	}
	return bytes
}

func (p place) last() level { return p.levels[len(p.levels)-1] }

// pointer returns the object or pointer at which the last level starts.
func (p place) pointer() ir.Value {
	if slot := p.last().slot; slot != nil {
		return slot.op
	}
	return p.root.value
}

// changed returns a copy of a place, with a change to its last level.
func (p place) changed(change func(*level)) place {
	p.levels = slices.Clone(p.levels)
	last := &p.levels[len(p.levels)-1]
	last.steps = slices.Clone(last.steps)
	change(last)
	return p
}

func (p place) with(s step) place {
	return p.changed(func(l *level) { l.steps = append(l.steps, s) })
}

// indexed moves along the array that the place is an element of.
func (p place) indexed(index expression, stride int64) place {
	return p.changed(func(l *level) {
		end := len(l.steps) - 1
		if end >= 0 && l.steps[end].record == nil && l.steps[end].stride == stride {
			l.steps[end].index = l.steps[end].index.sum(index)
			return
		}
		l.steps = append(l.steps, step{index: index, stride: stride})
		l.isFlat = true
	})
}

func (p place) flattened() place { return p.changed(func(l *level) { l.isFlat = true }) }

// start returns the path to what a pointer points to, which is element 0 of some array.
func start(pointer ir.Value) level {
	if t := pointer.Type().Elem; t.IsComplete() && !t.HasVariableSize() {
		return level{steps: []step{{index: expression{poly: poly{}}, stride: t.Size()}}}
	}
	return level{}
}

func (n *Nest) place(address ir.Value) place {
	if _, done := n.places[address]; !done {
		n.places[address] = n.locate(address)
	}
	return n.places[address]
}

func (n *Nest) locate(address ir.Value) place {
	switch o := address.(type) {
	case *ir.GetMember:
		return n.locateMember(o)
	case *ir.PtrStride:
		return n.place(o.Base).indexed(n.integer(o.Index), o.Type().Elem.Size())
	case *ir.Cast:
		if flow.Base(o) != nil {
			return n.locateCast(o)
		}
	case *ir.Load:
		if slot := n.accessOf[o]; slot != nil && n.loadsRow(o, slot) {
			row := start(o)
			row.slot = slot
			return place{slot.root, append(slices.Clip(slot.levels), row)}
		}
	}
	return place{n.opaque(address), []level{start(address)}}
}

func (n *Nest) locateMember(o *ir.GetMember) place {
	record := o.Base.Type().Elem.Record
	offset := expression{poly: constant(o.Field().Offset)}
	p := n.place(o.Base).with(step{index: offset, stride: 1, record: record, member: o.Index})
	// The members of a union overlap, and a bit-field is reached through the bytes around it.
	if record.IsUnion || o.Field().Width > 0 {
		return p.flattened()
	}
	return p
}

func (n *Nest) locateCast(o *ir.Cast) place {
	from, to := o.Value.Type().Elem, o.Type().Elem
	switch {
	case ir.Same(from, to):
		return n.place(o.Value)
	case from.Kind == ir.ArrayKind && ir.Same(from.Elem, to) && !to.HasVariableSize():
		element := start(o).steps[0]
		element.length = max(from.Len, 0)
		return n.place(o.Value).with(element)
	}
	return n.place(o.Value).flattened()
}

// loadsRow reports whether a load takes a pointer that varies from a table that does not.
func (n *Nest) loadsRow(load *ir.Load, slot *access) bool {
	return n.opaque(load).depth > 0 && slot.root.depth == 0 && ir.IsPure(load) && !n.isLocal(slot.place, 0)
}

// group names the memory that a place is in: that of its root, or one family of rows.
func (p place) group() string {
	key := string(p.root.id)
	for _, l := range p.levels[:len(p.levels)-1] {
		key += "/"
		for _, s := range l.steps {
			key += fmt.Sprint(s.stride, ".", s.member, " ")
		}
	}
	return key
}

// key is equal for places that are the same when their symbols have the same values.
func (p place) key() string {
	key := p.group()
	for _, l := range p.levels {
		key += l.offset().key()
	}
	return key
}

func isObject(p place) bool { return len(p.levels) == 1 && flow.IsObject(p.root.value) }

// isLocal reports whether each iteration of the counter at a depth has a place to itself. With a
// depth of 0 it is enough that the place is the nest's own.
func (n *Nest) isLocal(p place, depth int) bool {
	storage := p.root.value
	if n.Aliases.StaysInSection(p.pointer()) {
		storage = alias.SectionBehind(p.pointer())
	} else if len(p.levels) > 1 {
		return false
	}
	switch storage := storage.(type) {
	case *ir.Alloca:
		own, isInside := n.depths[storage]
		return isInside && own >= depth
	case *ir.Private:
		own, isInside := n.owners[storage]
		return isInside && own >= depth
	}
	return false
}

// objectSize returns the size of the object that a place is in, or 0 if that is not known.
func objectSize(p place) int64 {
	if private, ok := p.root.value.(*ir.Private); !isObject(p) || ok && len(private.Bounds) > 0 {
		return 0
	}
	if t := p.root.value.Type().Elem; t.IsComplete() && !t.HasVariableSize() {
		return t.Size()
	}
	return 0
}

// isInFirstElement reports whether a place is the target of its root, or a member of that.
func (p place) isInFirstElement() bool {
	isMoved := func(s step) bool { return s.record == nil && len(s.index.poly) > 0 }
	return len(p.levels) == 1 && !p.last().isFlat && !slices.ContainsFunc(p.last().steps, isMoved)
}
