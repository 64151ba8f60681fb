package lower

import (
	"slices"

	"accgo/internal/directive"
	"accgo/internal/ir"
	"accgo/internal/token"
)

// reference is a variable in a clause, lowered.
type reference struct {
	ir.Operand
	root *entity
	// path is that of the place which Var is the address of.
	path string
	// isWhole says that Var is the variable itself, and not a member.
	isWhole bool
	// element is the type under all the bounds.
	element *ir.Type
}

// trailingBrackets returns the index of the first step that only brackets follow.
func trailingBrackets(v directive.Variable) int {
	first := len(v.Steps)
	for first > 0 && v.Steps[first-1].Member == 0 {
		first--
	}
	return first
}

func (f *function) variableOf(v directive.Variable, clause *directive.Clause) *entity {
	e := f.lookup(v.Name)
	if e.variable == nil {
		f.reject(v.Start, "'%s' in '%s' is not a variable", e.name, clause.Name)
	}
	return e
}

// reference lowers a variable in a clause. The steps from firstBound on become bounds, and those
// before it address arithmetic.
func (f *function) reference(v directive.Variable, firstBound int, clause *directive.Clause) reference {
	r := reference{Operand: ir.Operand{Name: f.file.Spell(v.Range), At: v.Start}, root: f.variableOf(v, clause), isWhole: firstBound == 0}
	var place operand
	addressing := f.Block(func() {
		place = f.variablePlace(r.root, v.Start)
		for _, step := range v.Steps[:firstBound] {
			if step.Member != 0 {
				place = f.selectMember(place, step.Member, step.Arrow)
			} else if step.Lower.Empty() {
				place = f.dereference(f.load(place), step.At)
			} else {
				place = f.subscript(place, scalar(f.integerArgument(step.Lower, clause)), step.At)
			}
		}
	})
	if place.field.Width > 0 {
		f.reject(v.Start, "the bit-field '%s' cannot appear in '%s'", r.Name, clause.Name)
	}
	r.Var, r.path, r.element = place.value, place.path, place.typ
	if firstBound < len(v.Steps) {
		r.Array = f.file.Spell(token.Range{Start: v.Start, End: v.Steps[firstBound].At})
	}
	steps, declared := v.Steps[firstBound:], r.root.declaredAs
	if !r.isWhole || !transfers(clause) {
		declared = nil
	}
	if declared != nil && len(steps) == 0 {
		// An array parameter is a pointer, but its name means the array that it was declared as.
		steps = []directive.Step{{At: v.Start, IsSection: true}}
	}
	for _, step := range steps {
		r.Bounds = append(r.Bounds, f.bounds(step, r.element, declared, clause, r.Name))
		r.element, declared = r.element.Elem, nil
	}
	for ; r.element.HasVariableSize(); r.element = r.element.Elem {
		r.Bounds = append(r.Bounds, f.bounds(directive.Step{At: v.Start, IsSection: true}, r.element, nil, clause, r.Name))
	}
	if transfers(clause) && f.site.Kind != directive.Update && clause.Name != "cache" {
		f.checkContiguous(r, v.Start)
	}
	slices.Reverse(r.Bounds)
	f.Append(addressing.Ops...)
	f.At = f.site.Pragma
	return r
}

// transfers reports whether a clause is about data, not about a pointer or a private copy.
func transfers(clause *directive.Clause) bool {
	return !slices.Contains([]string{"deviceptr", "attach", "detach", "use_device", "private", "firstprivate", "reduction"}, clause.Name)
}

// bounds lowers one subscript or section of a type. declared is the array that a parameter was declared as.
func (f *function) bounds(step directive.Step, t, declared *ir.Type, clause *directive.Clause, name string) ir.Value {
	if t.Kind != ir.ArrayKind && !t.IsDataPointer() {
		f.reject(step.At, "'%s' has a subscript on '%s', which is not an array or a pointer", name, spelling(t))
	}
	if t.Elem.Kind != ir.VoidKind && !f.complete(t.Elem).IsComplete() {
		f.reject(step.At, "'%s' has elements of the incomplete type '%s'", name, spelling(t.Elem))
	}
	bounds := &ir.Bounds{Lower: ir.Index(0), Extent: ir.Index(1), Stride: ir.Index(1)}
	if !step.Lower.Empty() {
		bounds.Lower = f.integerArgument(step.Lower, clause)
	}
	if t.Len == ir.VariableLength {
		bounds.Length = f.lengthOf(t, step.At)
	}
	switch {
	case !step.IsSection:
	case !step.Length.Empty():
		bounds.Extent = f.integerArgument(step.Length, clause)
	case declared != nil:
		bounds.Extent = f.Binary(ir.Sub, ir.Index(declared.Len), bounds.Lower)
	case t.Kind == ir.ArrayKind && t.Len != ir.UnknownLength:
		bounds.Extent = f.Binary(ir.Sub, f.lengthOf(t, step.At), bounds.Lower)
	default:
		f.reject(step.At, "the section '%s' needs a length, since '%s' has none", name, spelling(t))
	}
	f.checkBounds(bounds, t, step.At, name)
	f.At = f.site.Pragma
	return ir.Emit(&f.Builder, ir.BoundsType, bounds)
}

func (f *function) checkBounds(bounds *ir.Bounds, t *ir.Type, at token.Pos, name string) {
	lower, _ := ir.AsInt(bounds.Lower)
	extent, _ := ir.AsInt(bounds.Extent)
	switch {
	case extent < 0:
		f.reject(at, "the section '%s' has the negative length %d", name, extent)
	case t.Kind != ir.ArrayKind:
	case lower < 0:
		f.reject(at, "'%s' starts at %d, before its array", name, lower)
	case t.Len > 1 && lower+extent > t.Len:
		// Arrays of one element or none are often the start of a longer allocation.
		f.reject(at, "'%s' reaches past the end of its array, which has %d elements", name, t.Len)
	}
}

// checkContiguous rejects a section that surely has holes. Its bounds are outermost first.
func (f *function) checkContiguous(r reference, at token.Pos) {
	t, severalRows := r.Var.Type().Elem, false
	for _, bounds := range r.Bounds {
		extent, known := ir.AsInt(bounds.(*ir.Bounds).Extent)
		if severalRows = severalRows && t.Kind == ir.ArrayKind; severalRows && known && extent > 0 && extent < t.Len {
			f.reject(at, "'%s' is not contiguous, which only 'update' allows", r.Name)
		}
		t, severalRows = t.Elem, severalRows || extent > 1
	}
}

// eachVariable calls lower on each variable of the clauses with one of the names.
func (f *function) eachVariable(d *directive.Directive, wanted func(name string) bool, lower func(*directive.Clause, directive.Variable)) {
	for _, clause := range d.Clauses {
		if wanted(clause.Name) {
			for _, v := range clause.Variables {
				f.guard(func() { lower(clause, v) })
			}
		}
	}
}

func oneOf(names ...string) func(string) bool {
	return func(name string) bool { return slices.Contains(names, name) }
}
