package prepared

import (
	"accgo/internal/ir"
	"accgo/internal/passes/cpu/simd/canonical"
)

// Scope is how the code around some loops uses its local variables.
type Scope struct {
	// These give each address its number of loads, the values stored there, and whether it has other uses.
	loads   map[ir.Value]int
	stored  map[ir.Value][]ir.Value
	escapes map[ir.Value]bool
	// isRoutine says that parameters may lead to the caller's local memory.
	isRoutine bool
}

// NewScope reads the region that holds every use of the variables.
func NewScope(r *ir.Region, isRoutine bool) *Scope {
	s := &Scope{
		loads:     map[ir.Value]int{},
		stored:    map[ir.Value][]ir.Value{},
		escapes:   map[ir.Value]bool{},
		isRoutine: isRoutine,
	}
	r.EachUse(func(user ir.Op, place *ir.Value) {
		switch store, isStore := user.(*ir.Store); {
		case is[*ir.Describe](user):
		case !IsAddressOf(user, place):
			s.escapes[*place] = true
		case isStore:
			s.stored[*place] = append(s.stored[*place], store.Value)
		default:
			s.loads[*place]++
		}
	})
	return s
}

// IsVariable reports whether an address is that of a local scalar that no pointer leads to.
func (s *Scope) IsVariable(address ir.Value) bool {
	local, ok := address.(*ir.Alloca)
	if !ok || s.escapes[local] {
		return false
	}
	return canonical.FitsLane(local.Type().Elem) && !local.Type().Elem.Is(ir.Volatile|ir.Atomic)
}

// MayBeLocal reports whether a pointer may lead to memory that the running gang made. scopes holds the
// stores to variables, that of the function first.
func MayBeLocal(pointer ir.Value, seen map[ir.Value]bool, scopes ...*Scope) bool {
	if seen[pointer] || pointer.Type().Kind != ir.PointerKind {
		return false
	}
	seen[pointer] = true
	var sources []ir.Value
	switch o := pointer.(type) {
	case *ir.Alloca, *ir.Allocate, *ir.Call, *ir.If:
		return true
	case *ir.Param:
		return scopes[0].isRoutine
	case *ir.Cast:
		// An integer may have been made from any address, as when a buffer is aligned.
		return o.Value.Type().IsInteger() || MayBeLocal(o.Value, seen, scopes...)
	case *ir.Load:
		sources = []ir.Value{o.Address}
		for _, s := range scopes {
			if s.IsVariable(o.Address) && s.stored[o.Address] != nil {
				sources = s.stored[o.Address]
			}
		}
	case ir.Op:
		for _, place := range o.Operands() {
			sources = append(sources, *place)
		}
	}
	for _, source := range sources {
		if source != nil && MayBeLocal(source, seen, scopes...) {
			return true
		}
	}
	return false
}
