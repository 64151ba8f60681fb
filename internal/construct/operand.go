package construct

import (
	"slices"

	"accgo/internal/directive"
	"accgo/internal/ir"
	"accgo/internal/recipe"
	"accgo/internal/source"
)

// A variable in a clause becomes an address and bounds. In s.rows[1:n][0:m], the address is that of s.rows,
// and each section is an acc.bounds.

// item is one variable in the list of a clause.
type item struct {
	directive.Variable
	clause *directive.Clause
}

// operand is an item, lowered.
type operand struct {
	ir.Operand
	root *ir.Variable
	// isWhole says that Var is the variable itself, and not a part of it.
	isWhole bool
	// mayBeOnDevice is as in Place.
	mayBeOnDevice bool
	// element is the type under all the bounds.
	element  *ir.Type
	class    recipe.Class
	redirect func(ir.Value) (restore func())
}

// eachItem lowers the variables of some clauses. An error in one hides none in the others.
func (l lowering) eachItem(clauses []*directive.Clause, lower func(item)) {
	for _, clause := range clauses {
		for _, v := range clause.Variables {
			l.front.Guard(func() { lower(item{v, clause}) })
		}
	}
}

// symbol returns the variable that an item starts with.
func (l lowering) symbol(it item) Symbol {
	symbol := l.front.Lookup(it.Name)
	if symbol.Variable == nil {
		l.Rejectf(it.Start, "'%s' in '%s' is not a variable", l.language.Spell(it.Name), it.clause.Name)
	}
	return symbol
}

func (l lowering) place(it item, steps []directive.Step) Place {
	return l.front.Place(it.Variable, steps, func(index source.Range) ir.Value { return l.integer(index, it.clause) })
}

// operand lowers an item. The steps from firstBound on become bounds, and those before it address arithmetic.
func (l lowering) operand(it item, firstBound int) operand {
	symbol := l.symbol(it)
	var place Place
	addressing := l.b.Block(func() {
		place = l.place(it, it.Steps[:firstBound])
		if place.Align != 0 && isPrivatizing(it.clause) {
			// A recipe knows nothing of the original but its type.
			place.Address = l.b.Convert(place.Address, ir.PointerTo(place.Address.Type().Elem.Packed(place.Align)))
		}
	})
	if place.IsBitField {
		l.Rejectf(it.Start, "the bit-field '%s' cannot appear in '%s'", it.Text, it.clause.Name)
	}
	o := operand{
		Operand:  ir.Operand{Var: place.Address, Name: it.Text, At: it.Start},
		root:     symbol.Variable,
		isWhole:  firstBound == 0,
		element:  place.Address.Type().Elem,
		class:    place.Class,
		redirect: place.Redirect,
	}
	o.Array, o.mayBeOnDevice = place.Array, place.MayBeOnDevice
	for _, bounds := range slices.Backward(place.Bounds) {
		o.Bounds, o.element = append(o.Bounds, bounds), o.element.Elem
	}
	if firstBound < len(it.Steps) {
		o.Array = l.language.Spell(source.Range{Start: it.Start, End: it.Steps[firstBound].At})
	}
	var declaredAs *ir.Type
	if o.isWhole && (namesData(it.clause) || isPrivatizing(it.clause)) {
		declaredAs = symbol.DeclaredAs
	}
	l.addBounds(&o, it, it.Steps[firstBound:], declaredAs)
	slices.Reverse(o.Bounds)
	l.b.Append(addressing.Ops...)
	l.resetPosition()
	return o
}

// namesData reports whether a clause is about data, and not about a pointer or a private copy.
func namesData(clause *directive.Clause) bool {
	switch clause.Name {
	case directive.DevicePtrClause, directive.AttachClause, directive.DetachClause, directive.UseDeviceClause:
		return false
	}
	return !isPrivatizing(clause)
}

// addBounds adds bounds, outermost first, for some steps and for any dimensions of variable length below them.
func (l lowering) addBounds(o *operand, it item, steps []directive.Step, declaredAs *ir.Type) {
	whole := directive.Step{At: it.Start, IsSection: true}
	if declaredAs != nil && len(steps) == 0 {
		// An array parameter is a pointer, but its name means the array that it was declared as.
		steps = []directive.Step{whole}
	}
	for _, step := range steps {
		o.Bounds = append(o.Bounds, l.bounds(it, step, o.element, declaredAs))
		o.element = o.element.Elem
		declaredAs = nil
	}
	for ; o.element.HasVariableSize(); o.element = o.element.Elem {
		o.Bounds = append(o.Bounds, l.bounds(it, whole, o.element, nil))
	}
}

// bounds lowers one subscript or section of a type. declaredAs is the array that a parameter was declared as.
func (l lowering) bounds(it item, step directive.Step, t, declaredAs *ir.Type) ir.Value {
	if t.Kind != ir.ArrayKind && !t.IsDataPointer() {
		l.Rejectf(step.At, "'%s' has a subscript on '%s', which is not an array or a pointer", it.Text, l.typeName(t))
	}
	if t.Elem.Kind != ir.VoidKind && !l.front.IsComplete(t.Elem) {
		l.Rejectf(step.At, "'%s' has elements of the incomplete type '%s'", it.Text, l.typeName(t.Elem))
	}
	bounds := &ir.Bounds{Lower: ir.Index(0), Extent: ir.Index(1), Stride: ir.Index(1)}
	if !step.Lower.Empty() {
		bounds.Lower = l.integer(step.Lower, it.clause)
	}
	if t.Len == ir.VariableLength {
		bounds.Length = l.front.Length(t, step.At)
	}
	switch {
	case !step.IsSection:
	case !step.Length.Empty():
		bounds.Extent = l.integer(step.Length, it.clause)
	case declaredAs != nil:
		bounds.Extent = l.b.Binary(ir.Sub, l.front.Length(declaredAs, step.At), bounds.Lower)
	case t.Kind == ir.ArrayKind && t.Len != ir.UnknownLength:
		bounds.Extent = l.b.Binary(ir.Sub, l.front.Length(t, step.At), bounds.Lower)
	default:
		l.Rejectf(step.At, "the section '%s' needs a length, since '%s' has none", it.Text, l.typeName(t))
	}
	l.checkBounds(bounds, t, step.At, it.Text)
	l.resetPosition()
	return ir.Emit(l.b, ir.BoundsType, bounds)
}

// checkBounds rejects constant bounds that lie outside their array.
func (l lowering) checkBounds(bounds *ir.Bounds, t *ir.Type, at source.Pos, name string) {
	lower, _ := ir.AsInt(bounds.Lower)
	extent, _ := ir.AsInt(bounds.Extent)
	switch {
	case extent < 0:
		l.Rejectf(at, "the section '%s' has the negative length %d", name, extent)
	case t.Kind != ir.ArrayKind:
	case lower < 0:
		l.Rejectf(at, "'%s' starts at %d, before its array", name, lower)
	case t.Len > 1 && lower+extent > t.Len:
		// Arrays of one element or none are often the start of a longer allocation.
		l.Rejectf(at, "'%s' reaches past the end of its array, which has %d elements", name, t.Len)
	}
}
