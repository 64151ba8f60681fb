package cxx

import (
	"slices"

	"accgo/internal/analysis/flow"
	"accgo/internal/cxx/mark"
	"accgo/internal/cxx/program"
	"accgo/internal/cxx/raise"
	"accgo/internal/directive"
	"accgo/internal/ir"
	"accgo/internal/recipe"
)

// The private copies of a class are made, combined and destroyed by its own code, unless that does nothing special.

// classOf returns the routines for the private copies of a variable in a clause.
func (f *function) classOf(v directive.Variable) (class recipe.Class) {
	routine := func(role mark.Role) *ir.Function {
		part := f.current.Part(mark.Key{Role: role, At: v.Start})
		if part == nil || f.FunctionAt(part.Result) == nil {
			return nil
		}
		return f.Routine(f.FunctionAt(part.Result))
	}
	class = recipe.Class{Construct: routine(mark.Construct), Destroy: routine(mark.Destroy)}
	isReduced := func(clause *directive.Clause) bool {
		return slices.ContainsFunc(clause.Variables, func(other directive.Variable) bool { return other.Range == v.Range })
	}
	reductions := f.current.Marked.All(directive.ReductionClause)
	at := slices.IndexFunc(reductions, isReduced)
	if at < 0 {
		return class
	}
	element := f.current.Part(mark.Key{Role: mark.Element, At: v.Start}).Result.Type()
	if !element.IsDataPointer() || f.ClassOf(element.Elem) == nil {
		return class
	}
	r := &reduction{Unit: f.Unit, operator: reductions[at].Operator, at: v.Start, own: map[*ir.Record]recipe.Class{}}
	combine := f.FunctionAt(f.current.Part(mark.Key{Role: mark.Combine, At: v.Start}).Result)
	switch {
	case r.isNeeded(combine):
		class.Construct, class.Combine = r.checkStart(routine(mark.Identity)), f.Routine(combine)
	case !r.findOperators(element.Elem, combine != nil):
		if class.Construct != nil && f.onlySetsMembers(class.Construct) {
			// The identity would overwrite all that it does.
			class.Construct = nil
		}
	case mark.IsIdempotent(r.operator):
		class.Construct, class.Combine = routine(mark.Identity), r.combiner(element.Elem)
	default:
		class.Construct, class.Combine = r.starter(element.Elem, class.Construct), r.combiner(element.Elem)
	}
	return class
}

// combinesPlainly reports whether a plain recipe, which is faster, is as good as a class's own operator. Such a recipe
// multiplies complex numbers as such, and combines each member of anything else with its like.
func (u *Unit) combinesPlainly(combine *ir.Function, operator ir.Operator) bool {
	if isReducedPlainly(u.ClassOf(combine.Signature.Params[0].Elem)) {
		return true
	}
	if mark.IsIdempotent(operator) {
		return false
	}
	u.tidyRoutine(combine)
	original, own := combine.Body.Params[0], combine.Body.Params[1]
	combined := map[int64]bool{}
	doesOtherwise := func(o ir.Op) bool {
		store, isStore := o.(*ir.Store)
		if !isStore {
			return len(o.Regions()) > 0 || !ir.IsPure(o) && !ir.Is[*ir.Return](o)
		}
		if ir.Is[*ir.Alloca](store.Address) {
			return false
		}
		offset := offsetFrom(original, store.Address)
		isFirst := offset >= 0 && !combined[offset]
		combined[offset] = true
		return !isFirst || !combinesAt(store.Value, operator, offset, original, own)
	}
	return !combine.Body.Contains(doesOtherwise) && int64(len(combined)) == scalarsIn(original.Type().Elem)
}

func isReducedPlainly(class *program.Class) bool {
	return class.IsHolder() || class != nil && class.Library == "complex"
}

// offsetFrom returns how many bytes into an object an address is, or -1 if that is not known.
func offsetFrom(object, address ir.Value) (offset int64) {
	for address != object {
		base, more := raise.Enclosing(address)
		if base == nil {
			return -1
		}
		address, offset = base, offset+more
	}
	return offset
}

// combinesAt reports whether a value is an operator on the members that two objects have at an offset.
func combinesAt(v ir.Value, operator ir.Operator, offset int64, first, second ir.Value) bool {
	isMember := func(term, object ir.Value) bool {
		load, isLoad := term.(*ir.Load)
		return isLoad && offsetFrom(object, load.Address) == offset
	}
	o, isBinary := v.(*ir.Binary)
	return isBinary && o.Operator == operator &&
		(isMember(o.X, first) && isMember(o.Y, second) || isMember(o.X, second) && isMember(o.Y, first))
}

func scalarsIn(t *ir.Type) (count int64) {
	switch t.Kind {
	case ir.ArrayKind:
		return t.Len * scalarsIn(t.Elem)
	case ir.RecordKind:
		for _, field := range t.Record.Fields {
			count += scalarsIn(field.Type)
		}
		return count
	}
	return 1
}

func (u *Unit) onlySetsMembers(constructor *ir.Function) bool {
	u.tidyRoutine(constructor)
	return !constructor.Body.Contains(func(o ir.Op) bool {
		written := flow.Written(o)
		isOwn := written != nil && flow.Root(written) == ir.Value(constructor.Body.Params[0])
		return !isOwn && !ir.IsPure(o) && !ir.Is[*ir.Return](o)
	})
}
