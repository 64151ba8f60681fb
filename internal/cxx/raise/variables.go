package raise

import (
	"strings"

	"accgo/internal/cxx/mark"
	"accgo/internal/cxx/program"
	"accgo/internal/ir"
	"accgo/internal/llvm/text"
	"accgo/internal/syntax"
	"accgo/internal/token"
)

// value returns an operand, which may be packed.
func (f *frame) value(operand text.Operand) ir.Value {
	name := operand.Value
	switch {
	case f.copies[valueInCopy{name, f.current.destination}] != nil:
		return f.copies[valueInCopy{name, f.current.destination}]
	case f.values[name] != nil:
		return f.values[name]
	case strings.HasPrefix(name, "@"):
		return f.symbol(text.GlobalName(name))
	case !strings.HasPrefix(name, "%"):
		return f.constant(operand)
	case f.isOutside(name):
		return f.fromOutside(operand)
	}
	f.values[name] = f.local(name, f.typeOfSlot(name))
	return f.values[name]
}

// scalar returns an operand that is a number or a pointer.
func (f *frame) scalar(operand text.Operand) ir.Value { return f.unpacked(f.value(operand)) }

func (f *frame) constant(operand text.Operand) ir.Value {
	t := f.LLVMType(operand.Type)
	if expression := text.Expression(operand.Value); expression != nil {
		return f.instruction(expression)
	}
	if bytes := program.UnusualNaN(t, operand.Value); bytes != nil {
		return f.Load(f.literal(t, bytes))
	}
	if t.IsScalar() && program.Number(t, operand.Value) != nil {
		return program.Number(t, operand.Value)
	}
	whole, members := &packed{typ: t}, text.Members(operand.Value)
	for i, field := range f.fieldsOf(t) {
		if members != nil {
			whole.add(field.Offset, f.value(members[i]))
		} else if operand.Value == "zeroinitializer" {
			whole.add(field.Offset, f.zero(field.Type))
		}
	}
	return whole
}

func (f *frame) zero(t *ir.Type) ir.Value {
	if t.IsScalar() {
		return ir.Number(t, 0)
	}
	whole := &packed{typ: t}
	for _, field := range f.fieldsOf(t) {
		whole.add(field.Offset, f.zero(field.Type))
	}
	return whole
}

// resultType returns what debug information says that a function returns.
func (u *Unit) resultType(function *program.Function) *ir.Type {
	return u.DebugType(u.Node(u.Node(function.Subprogram().Get("type")).Get("types")).At(0))
}

// typeOfSlot returns the best type that is known for what an alloca holds.
func (f *frame) typeOfSlot(name string) *ir.Type {
	alloca := f.body.Definitions[name]
	t := f.LLVMType(alloca.Type)
	declared := ir.Void
	if declaration := f.body.Declarations[name]; declaration != nil {
		declared = f.DebugType(declaration.Type)
	} else if name == "%retval" {
		declared = f.resultType(f.function)
	}
	if declared.IsComplete() && declared.Size() == t.Size() {
		t = declared
	}
	if t.Kind == ir.OpaqueKind {
		f.unsupported("a variable of this type")
	}
	if align := alignmentOf(alloca.Keywords); align > t.Align() && !t.IsScalar() || align > ir.Int128.Align() {
		t = t.Aligned(align)
	}
	return t
}

// WithoutConst returns a type that may be written, as that of any object is while it is initialised.
func WithoutConst(t *ir.Type) *ir.Type {
	return t.Unqualified().Qualified(t.Innermost().Qualifiers &^ ir.Const)
}

// local makes the variable of an alloca.
func (f *frame) local(name string, t *ir.Type) ir.Value {
	f.locals.At = f.At
	return ir.Emit(f.locals, ir.PointerTo(t), &ir.Alloca{Variable: f.variableFor(name, t)})
}

// typeByValue gives a temporary that holds a pointer the type of the first that is stored in it.
func (f *frame) typeByValue(slot string, v ir.Value) {
	definition := f.body.Definitions[slot]
	isPointerSlot := definition != nil && definition.Opcode == text.Alloca && definition.Type == "ptr"
	if isPointerSlot && f.values[slot] == nil && !f.isOutside(slot) && f.typeOfSlot(slot) == ir.Address {
		if v.Type().Kind == ir.PointerKind {
			f.values[slot] = f.local(slot, v.Type())
		}
	}
}

// variableFor returns nil unless the user knows a slot by a name. The tidying drops the others where it can.
func (f *frame) variableFor(slot string, t *ir.Type) *ir.Variable {
	d := f.body.Declarations[slot]
	if d == nil || d.IsArtificial && d.Name != "this" || d.Name == "" || strings.HasPrefix(d.Name, "__accgo") {
		return nil
	}
	if f.caller != nil && d.IsParameter || f.outside == nil && !f.function.IsUsers() {
		return nil
	}
	variable := &ir.Variable{Name: d.Name, Type: t, At: f.placeOf(d)}
	if !d.IsParameter {
		variable.Scope = scopeFrom(f.File, variable.At)
	}
	return variable
}

func (f *frame) placeOf(d *program.Declaration) token.Pos {
	if at := f.Place(d.Record.Record[3], f.near); at != 0 {
		return at
	}
	return f.At
}

// scopeFrom returns the tokens from a declarator to the end of its block, or of the statement that it heads.
func scopeFrom(file *token.File, declarator token.Pos) token.Range {
	end := declarator
	for end < file.Code.End && !file.Is(end, "}", ")") {
		end = file.Skip(end)
	}
	if file.Is(end, ")") {
		end = syntax.StatementEnd(file, token.Range{Start: end + 1, End: file.Code.End})
	}
	return token.Range{Start: declarator, End: end}
}

// mayBind reports whether the one store to a slot comes before all its loads, and no user needs a variable for it.
func (f *frame) mayBind(slot string) bool {
	if f.body.OnlyStore(slot) == nil || f.isOutside(slot) {
		return false
	}
	d := f.body.Declarations[slot]
	if d != nil && f.IsReference(d.Type) {
		return true
	}
	if f.isInAtomic && f.caller != nil && f.body.BlockOf[f.body.OnlyStore(slot)].Index == 0 {
		// Two calls of an accessor must be seen to give one address.
		return true
	}
	isUnseen := f.caller != nil || d == nil || d.Type == "" || d.Name == "this" && f.Optimize
	return isUnseen && f.body.StoredParameter(slot) != ""
}

func (f *frame) bind(slot string, v ir.Value) {
	d := f.body.Declarations[slot]
	if d == nil || d.Type == "" {
		f.bound[slot] = v
		return
	}
	t := f.DebugType(d.Type)
	if t.Kind != ir.BoolKind {
		v = f.asDeclared(v, t)
	}
	f.bound[slot] = v
	if !f.Optimize && f.caller == nil && f.IsReference(d.Type) && !d.IsArtificial && t.Elem.IsComplete() {
		ir.Do(&f.Builder, &ir.Describe{Address: v, Variable: f.variableFor(slot, t.Elem)})
	}
}

// declare marks where a variable's scope starts, with a Describe that has no Variable. Otherwise the iterations of a
// loop would share it, since clang makes every variable at the top of its function.
func (f *frame) declare(record *text.Instruction) {
	slot := program.DeclaredAddress(record)
	definition, d := f.body.Definitions[slot], f.body.Declarations[slot]
	isFixed := definition != nil && definition.Opcode == text.Alloca && len(definition.Operands) == 0
	if isFixed && d != nil && d.Name != mark.ValueName && !f.mayBind(slot) {
		ir.Do(&f.Builder, &ir.Describe{Address: f.value(text.Operand{Value: slot})})
	}
}

// variableLengthArray makes an alloca that has a count, as one array of all its elements.
func (f *frame) variableLengthArray(in *text.Instruction) ir.Value {
	d := f.body.Declarations[in.Result]
	if d == nil {
		f.unsupported("'alloca'")
	}
	t := f.DebugType(d.Type)
	bytes := f.Binary(ir.Mul, f.convert(f.value(in.Operands[0]), ir.Long), ir.Index(f.LLVMType(in.Type).Size()))
	return ir.Emit(&f.Builder, ir.PointerTo(t), &ir.Alloca{Variable: f.variableFor(in.Result, t), Bytes: bytes})
}
