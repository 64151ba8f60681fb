package lower

import (
	"sync"

	"modernc.org/cc/v4"

	"accgo/internal/ir"
	"accgo/internal/syntax"
	"accgo/lower/ctype"
	"accgo/lower/tree"
)

// frame is an aggregate that an initialiser list is filling, and the member or element it has reached.
type frame struct {
	object operand
	index  int64
}

// filler follows an initialiser list through an object, with C's designators and elided braces.
type filler struct {
	*function
	frames []frame
	// length is how many elements of the outermost array have been reached.
	length int64
	// countsOnly says that nothing is stored, so that expressions need lowering only for their types.
	countsOnly bool
}

func isAggregate(t *ir.Type) bool { return t.Kind == ir.ArrayKind || t.Kind == ir.RecordKind }

func isStringFor(t *ir.Type, node cc.ExpressionNode) bool {
	primary, ok := tree.Bare(node).(*cc.PrimaryExpression)
	return ok && primary.Case == cc.PrimaryExpressionString && t.Kind == ir.ArrayKind && t.Elem.IsInteger()
}

// constantInitializer returns the value that a scalar is initialised with, or nil if it is not constant.
func (f *function) constantInitializer(t *ir.Type, initializer *cc.Initializer) (constant ir.Value) {
	if node := tree.OnlyExpression(initializer); node != nil {
		f.scratch(func() {
			switch value := f.convert(f.rvalue(node), t, f.At).value.(type) {
			case *ir.IntConst, *ir.FloatConst:
				if ops := f.Region; !ops.Contains(func(o ir.Op) bool { return !ir.IsPure(o) }) {
					constant = value
				}
			}
		})
	}
	return constant
}

// lengthFromInitializer completes an array type that has no length.
func (f *function) lengthFromInitializer(t *ir.Type, initializer *cc.Initializer) *ir.Type {
	if t.Kind != ir.ArrayKind || t.Len != ir.UnknownLength {
		return t
	}
	counter := &filler{function: f, countsOnly: true}
	f.scratch(func() { counter.fill(placeAt(f.Temporary(t)), initializer) })
	sized := *t
	sized.Len = counter.length
	return &sized
}

// initialize gives an object its initial value.
func (f *function) initialize(object operand, initializer *cc.Initializer) {
	if isAggregate(object.typ) && (initializer.Case == cc.InitializerInitList || object.typ.Kind == ir.ArrayKind) {
		f.clear(object)
	}
	(&filler{function: f}).fill(object, initializer)
}

func (f *function) clear(object operand) {
	ir.Do(&f.Builder, &ir.Fill{Address: object.value, Byte: ir.Number(ir.Byte, 0), Bytes: f.sizeOf(object.typ, f.At)})
}

func (l *filler) fill(object operand, initializer *cc.Initializer) {
	node := tree.OnlyExpression(initializer)
	list := initializer.InitializerList
	switch {
	case object.typ.Kind == ir.ComplexKind && list != nil && list.InitializerList != nil:
		l.fill(l.complexPart(object, false), list.Initializer)
		l.fill(l.complexPart(object, true), list.InitializerList.Initializer)
	case node == nil && !isAggregate(object.typ):
		l.store(object, func() operand { return scalar(ir.Number(ir.Int, 0)) })
	case initializer.Case == cc.InitializerExpr || !isAggregate(object.typ) || isStringFor(object.typ, node):
		l.store(object, func() operand { return l.expression(node) })
	default:
		l.complete(object.typ)
		for l.frames = []frame{{object: object}}; list != nil; list = list.InitializerList {
			l.item(list)
		}
	}
}

// store gives an object a whole value, which for an array is a string.
func (l *filler) store(object operand, value func() operand) {
	switch {
	case object.typ.Kind == ir.ArrayKind:
		text := value()
		if len(l.frames) == 0 {
			l.length = text.typ.Len
		}
		bytes := min(object.typ.Size(), text.typ.Size())
		ir.Do(&l.Builder, &ir.Copy{To: object.value, From: text.value, Bytes: ir.Index(bytes)})
	case !l.countsOnly:
		object.typ = object.typ.Unqualified()
		l.assign(object, l.load(value()), l.At)
	}
}

func (l *filler) top() *frame { return &l.frames[len(l.frames)-1] }

func (fr *frame) isFull() bool {
	if t := fr.object.typ; t.Kind == ir.ArrayKind {
		return t.Len >= 0 && fr.index >= t.Len
	}
	return fr.index >= int64(len(fr.object.typ.Record.Fields))
}

// current returns the subobject that is next to be initialised.
func (l *filler) current() operand {
	top := l.top()
	if top.object.typ.Kind == ir.RecordKind {
		return l.memberAt(top.object, int(top.index))
	}
	element := placeAt(l.Stride(l.Decay(top.object.value), ir.Index(top.index)))
	element.access = top.object.access
	return element
}

func (l *filler) descend() { l.frames = append(l.frames, frame{object: l.current()}) }

func (l *filler) advance() {
	top := l.top()
	top.index++
	if top.object.typ.Kind == ir.RecordKind && top.object.typ.Record.IsUnion {
		top.index = int64(len(top.object.typ.Record.Fields))
	}
}

// item applies one item of a list. Its expression is evaluated once, even for a range of elements.
func (l *filler) item(item *cc.InitializerList) {
	repeats := int64(1)
	if item.Designation != nil {
		repeats = l.designate(item.Designation.DesignatorList)
	}
	for l.top().isFull() && len(l.frames) > 1 {
		l.frames = l.frames[:len(l.frames)-1]
		l.advance()
	}
	node := item.Initializer.AssignmentExpression
	value := sync.OnceValue(func() operand { return l.expression(node) })
	for ; repeats > 0 && !l.top().isFull(); repeats-- {
		object, depth := l.current(), len(l.frames)
		if node == nil {
			if item.Designation != nil && isAggregate(object.typ) {
				l.clear(object)
			}
			(&filler{function: l.function, countsOnly: l.countsOnly}).fill(object, item.Initializer)
		} else {
			object = l.elideBraces(object, node, value)
			l.store(object, value)
		}
		if repeats > 1 && len(l.frames) == depth {
			l.replicate(object, repeats)
			repeats = 1
		}
		l.length = max(l.length, l.frames[0].index+1)
		l.advance()
	}
}

// elideBraces descends from an object to the first subobject that an expression can initialise whole.
func (l *filler) elideBraces(object operand, node cc.ExpressionNode, value func() operand) operand {
	for isAggregate(object.typ) && !isStringFor(object.typ, node) {
		isRecord := object.typ.Kind == ir.RecordKind
		if isRecord && value().typ.Record == object.typ.Record {
			break
		}
		l.descend()
		if isRecord && l.top().isFull() {
			l.failf(tree.Start(node), "'%s' has no members, so its initialiser needs braces", ctype.Spelling(object.typ))
		}
		object = l.current()
	}
	return object
}

// replicate fills the rest of a range from its first element, in a loop, since a range can be very long.
func (l *filler) replicate(first operand, count int64) {
	l.Count(ir.Index(1), ir.Index(count), func(i ir.Value) {
		ir.Do(&l.Builder, &ir.Copy{To: l.Stride(first.value, i), From: first.value, Bytes: ir.Index(first.typ.Size())})
	})
	l.top().index += count - 1
}

// designate moves to a designated subobject, and returns how many elements a range there covers.
func (l *filler) designate(list *cc.DesignatorList) (repeats int64) {
	l.frames = l.frames[:1]
	repeats = 1
	for first := true; list != nil; list, first = list.DesignatorList, false {
		designator := list.Designator
		at := syntax.At(designator.Token)
		if repeats != 1 {
			l.unsupported(at, "a designator after a range")
		}
		if !first {
			l.descend()
		}
		if designator.ConstantExpression != nil {
			if l.top().object.typ.Kind != ir.ArrayKind {
				l.failf(at, "'%s' is not an array", ctype.Spelling(l.top().object.typ))
			}
			l.top().index = l.integerConstant(designator.ConstantExpression)
			if designator.ConstantExpression2 != nil {
				repeats = l.integerConstant(designator.ConstantExpression2) - l.top().index + 1
			}
			continue
		}
		if designator.Case == cc.DesignatorField {
			at++
		}
		if l.top().object.typ.Kind != ir.RecordKind {
			l.failf(at, "'%s' has no members", ctype.Spelling(l.top().object.typ))
		}
		for i, index := range l.memberIndexes(l.top().object.typ, at) {
			if i > 0 {
				l.descend()
			}
			l.top().index = int64(index)
		}
	}
	return repeats
}
