package flow

import (
	"slices"

	"accgo/internal/ir"
)

// ChangesCount reports whether a loop's body is seen to write its own counters, or what the ops of its
// bounds and steps read. A directive promises that it does not, so pointers get the benefit of the doubt.
func ChangesCount(loop *ir.Loop, limits *ir.Region) bool {
	uses := UsesIn(loop.Body)
	for _, counter := range loop.Body.Params {
		for _, user := range uses[counter] {
			first, ok := user.(*ir.Store)
			if !ok {
				continue
			}
			uses[first.Address] = slices.DeleteFunc(uses[first.Address], func(o ir.Op) bool { return o == user })
			if uses.Through(first.Address).Writes {
				return true
			}
		}
	}
	read, roots := map[place]bool{}, map[ir.Value]bool{}
	found := containsWithCallees(limits, map[*ir.Function]bool{}, func(o ir.Op) bool {
		load, ok := o.(*ir.Load)
		if ok {
			read[placeOf(load.Address)], roots[Root(load.Address)] = true, true
		}
		return ok && IsObject(load.Address) && uses.Through(load.Address).Writes
	})
	return found || len(read) > 0 && containsWithCallees(loop.Body, map[*ir.Function]bool{}, func(o ir.Op) bool {
		address := Written(o)
		if address == nil || !read[placeOf(address)] {
			return false
		}
		// Another local struct of the same type is no matter.
		_, isLocal := Root(address).(*ir.Alloca)
		return !isLocal || roots[Root(address)]
	})
}

// place is how the source names memory, whatever the subscripts.
type place struct {
	// owner is a variable, the record of a member, or the alias class of a plain "*p".
	owner  any
	member int
	// pointers is how many are followed from there.
	pointers int
}

func placeOf(address ir.Value) place {
	if _, isLone := address.(*ir.Load); isLone && address.Type().Elem.IsArithmetic() {
		return place{owner: address.Type().Elem.AliasClass()}
	}
	for ; Base(address) != nil; address = Base(address) {
		if member, ok := address.(*ir.GetMember); ok {
			return place{owner: member.Base.Type().Elem.Record, member: member.Index}
		}
	}
	if pointer, ok := address.(*ir.Load); ok {
		p := placeOf(pointer.Address)
		p.pointers++
		return p
	}
	// A routine reaches a global by its symbol, and a construct by the host's address.
	if variable := VariableAt(address); variable != nil && variable.IsStatic {
		return place{owner: variable}
	}
	return place{owner: address}
}

// containsWithCallees looks through a region and the functions that it calls.
func containsWithCallees(region *ir.Region, visited map[*ir.Function]bool, matches func(ir.Op) bool) bool {
	return region.Contains(func(o ir.Op) bool {
		call, ok := o.(*ir.Call)
		if !ok {
			return matches(o)
		}
		callee, _ := call.Callee.(*ir.Function)
		if callee == nil || callee.Body == nil || visited[callee] {
			return false
		}
		visited[callee] = true
		return containsWithCallees(callee.Body, visited, matches)
	})
}
