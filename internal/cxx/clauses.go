package cxx

import (
	"slices"
	"strconv"

	"accgo/internal/analysis/flow"
	"accgo/internal/construct"
	"accgo/internal/cxx/mark"
	"accgo/internal/cxx/program"
	"accgo/internal/directive"
	"accgo/internal/ir"
	"accgo/internal/llvm/text"
	"accgo/internal/syntax"
	"accgo/internal/token"
)

// clauseScope is the construct.FrontEnd of C++. It answers from the parts of the function's current directive.
type clauseScope struct{ f *function }

// item is a variable in a clause.
type item struct {
	start token.Pos
	// stem is its type without its last subscripts.
	stem *ir.Type
}

// part returns a copy of what one of the current directive's parts yields.
func (f *function) part(key mark.Key) ir.Value { return f.copyRegion(f.current.Part(key)) }

func (s clauseScope) Guard(work func()) { s.f.guard(work) }

func (s clauseScope) Scratch(work func()) { s.f.Block(work) }

func (s clauseScope) Evaluate(expression token.Range) (ir.Value, *ir.Type) {
	f, key := s.f, mark.Key{Role: mark.Value, At: expression.Start}
	if f.current.Marked.IndexOf(key) >= 0 {
		v := f.part(key)
		return v, v.Type()
	}
	// A routine directive has no place in which clang could evaluate anything.
	for f.File.Is(expression.Start, "(") && f.File.Skip(expression.Start) == expression.End {
		expression = f.File.Inside(expression.Start)
	}
	n, err := strconv.ParseInt(f.File.Spell(expression), 0, 32)
	if err != nil {
		f.Constructs.Failf(expression.Start, "in C++, this argument of 'routine' must be written as a number")
	}
	return ir.Number(ir.Int, n), ir.Int
}

// addressIn returns the raised address that a Root or a Stem yields. "this" has none if its function was inlined.
func (f *function) addressIn(key mark.Key) ir.Value {
	address := f.current.Part(key).Result
	if !f.current.Marked.Parts[f.current.Marked.IndexOf(key)].IsThis {
		return address
	}
	if load, isLoad := address.(*ir.Load); isLoad {
		return load.Address
	}
	return nil
}

func (f *function) variableNamed(name token.Range) directive.Variable {
	for _, clause := range f.current.Marked.Clauses {
		for _, v := range clause.Variables {
			if v.Name == name {
				return v
			}
		}
	}
	panic("no clause has the variable")
}

func (s clauseScope) Lookup(name token.Range) (symbol construct.Symbol) {
	f := s.f
	v := f.variableNamed(name)
	key := mark.Key{Role: mark.Stem, At: v.Start}
	if v.HasMember() {
		key.Role = mark.Root
	}
	yielded, address := f.current.Part(key).Result, f.addressIn(key)
	if f.FunctionAt(yielded) != nil {
		return symbol
	}
	symbol.Variable = flow.VariableAt(address)
	if symbol.Variable == nil {
		// This is a member, or what a reference is bound to.
		symbol.Variable = &ir.Variable{Name: f.File.Spell(name), Type: yielded.Type().Elem, At: name.Start}
	}
	if operand, isOperand := symbol.Variable.HostAddress.(program.Operand); isOperand {
		global := f.Global(text.GlobalName(operand.Value))
		symbol.IsExtern = global != nil && global.Value == ""
	}
	hasLength := f.current.Part(mark.Key{Role: mark.DeclaredLength, At: v.Start}) != nil
	if t := symbol.Variable.Type; hasLength && t.Kind == ir.PointerKind {
		symbol.DeclaredAs = ir.ArrayOf(t.Elem, ir.VariableLength)
	}
	return symbol
}

func (s clauseScope) Place(
	v directive.Variable, steps []directive.Step, index func(token.Range) ir.Value,
) construct.Place {
	f, key := s.f, mark.Key{Role: mark.Stem, At: v.Start}
	raised, address := f.addressIn(key), f.part(key)
	if raised == nil {
		address = f.Slot(address)
		raised = address
	} else {
		address = f.operand(raised)
	}
	f.item = item{v.Start, address.Type().Elem}
	place := construct.Place{Class: f.classOf(v)}
	place.Redirect = func(private ir.Value) func() { return f.redirect(raised, private) }
	// The same steps in raised code give the keys by which the statement names an element.
	model, element := ir.NewBuilder(0), raised
	for _, step := range steps[min(v.TrailingSubscripts(), len(steps)):] {
		subscript, raisedSubscript := ir.Index(0), ir.Index(0)
		if !step.Lower.Empty() {
			subscript = index(step.Lower)
			raisedSubscript = f.current.Part(mark.Key{Role: mark.Value, At: step.Lower.Start}).Result
		}
		address = f.element(address, subscript, step.At)
		array := elementsOf(model, element)
		private := privateElement{array: f.keys.of(array), indexKey: f.keys.of(raisedSubscript), index: subscript}
		element = model.Stride(array, raisedSubscript)
		place.Redirect = func(address ir.Value) func() {
			outer := f.elements
			private.copy = address
			f.elements = append(slices.Clip(outer), private)
			return func() { f.elements = outer }
		}
	}
	place.Address = address
	return place
}

// elementsOf returns a pointer to the first element, given the address of an array or a pointer.
func elementsOf(b *ir.Builder, address ir.Value) ir.Value {
	if address.Type().Elem.Kind == ir.ArrayKind {
		return b.Decay(address)
	}
	return b.Load(address)
}

func (f *function) element(address, index ir.Value, at token.Pos) ir.Value {
	t := address.Type().Elem
	if t.Kind != ir.ArrayKind && !t.IsDataPointer() {
		f.Constructs.Rejectf(at, "'%s' is not an array or a pointer", f.Module.Notation.Type(t))
	}
	first := elementsOf(&f.Builder, address)
	if t.Elem.HasVariableSize() {
		return f.Offset(first, f.Binary(ir.Mul, index, f.sizeOf(t.Elem, at)), t.Elem)
	}
	return f.Stride(first, index)
}

// sizeOf returns the bytes in the current item after some subscripts, given the type that it has there.
func (f *function) sizeOf(t *ir.Type, at token.Pos) ir.Value {
	if !t.HasVariableSize() {
		return ir.Index(t.Size())
	}
	key := mark.Key{Role: mark.Size, At: f.item.start}
	for level := f.item.stem; level != nil && !ir.Same(level, t); level = level.Elem {
		key.Level++
	}
	if f.current.Part(key) == nil {
		f.Constructs.Failf(at, "the length of this array is known only where a function declares it with brackets")
	}
	return f.Convert(f.part(key), ir.Long)
}

func (s clauseScope) Length(array *ir.Type, at token.Pos) ir.Value {
	f := s.f
	declared := mark.Key{Role: mark.DeclaredLength, At: f.item.start}
	switch {
	case array.Len >= 0:
		return ir.Index(array.Len)
	case f.item.stem.Kind == ir.PointerKind && ir.Same(array.Elem, f.item.stem.Elem):
		return f.Convert(f.part(declared), ir.Long)
	}
	return f.Binary(ir.Div, f.sizeOf(array, at), f.Larger(f.sizeOf(array.Elem, at), ir.Index(1)))
}

func (s clauseScope) UsesOtherElements(v directive.Variable) bool {
	return syntax.UsesOtherElements(s.f.File, s.f.current.Marked.Statement, v)
}

func (s clauseScope) IsComplete(t *ir.Type) bool { return t.IsComplete() }
