package cxx

import (
	"slices"

	"accgo/internal/analysis/flow"
	"accgo/internal/cxx/mark"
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
	if combine := routine(mark.Combine); combine != nil && !f.combinesPlainly(combine, reductions[at].Operator) {
		class.Construct, class.Combine = routine(mark.Identity), combine
	}
	if class.Combine == nil && class.Construct != nil && f.onlySetsMembers(class.Construct) {
		// The identity would overwrite all that it does.
		class.Construct = nil
	}
	return class
}

// combinesPlainly reports whether a plain recipe, which is faster, is as good as a class's own operator. Such a recipe
// multiplies complex numbers as such, and adds each member of anything else to its like.
func (u *Unit) combinesPlainly(combine *ir.Function, operator ir.Operator) bool {
	class := u.ClassOf(combine.Signature.Params[0].Elem)
	if class.IsHolder() || class != nil && class.Library == "complex" {
		return true
	}
	if operator != ir.Add {
		return false
	}
	u.tidyRoutine(combine)
	original, own := combine.Body.Params[0], combine.Body.Params[1]
	added := map[int64]bool{}
	doesOtherwise := func(o ir.Op) bool {
		store, isStore := o.(*ir.Store)
		if !isStore {
			return len(o.Regions()) > 0 || !ir.IsPure(o) && !ir.Is[*ir.Return](o)
		}
		if ir.Is[*ir.Alloca](store.Address) {
			return false
		}
		offset := offsetFrom(original, store.Address)
		isFirst := offset >= 0 && !added[offset]
		added[offset] = true
		return !isFirst || !isSumAt(store.Value, offset, original, own)
	}
	return !combine.Body.Contains(doesOtherwise) && int64(len(added)) == scalarsIn(original.Type().Elem)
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

// isSumAt reports whether a value is the sum of the members that two objects have at an offset.
func isSumAt(v ir.Value, offset int64, first, second ir.Value) bool {
	isMember := func(term, object ir.Value) bool {
		load, isLoad := term.(*ir.Load)
		return isLoad && offsetFrom(object, load.Address) == offset
	}
	sum, isBinary := v.(*ir.Binary)
	return isBinary && sum.Operator == ir.Add &&
		(isMember(sum.X, first) && isMember(sum.Y, second) || isMember(sum.X, second) && isMember(sum.Y, first))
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
