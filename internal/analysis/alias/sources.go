package alias

import (
	"accgo/internal/analysis/flow"
	"accgo/internal/ir"
)

// Sources returns the pointers that a root may be a copy of: the arms of a choice, or all that is ever stored in the
// local variable that it is loaded from. isComplete says that it can have no other value.
func (a *Analysis) Sources(root ir.Value) (sources []ir.Value, isComplete bool) {
	switch o := root.(type) {
	case *ir.Select:
		return []ir.Value{o.Then, o.Else}, true
	case *ir.If:
		return []ir.Value{o.Then.Result, o.Else.Result}, true
	case *ir.Load:
		return a.storedIn(o.Address)
	}
	return nil, false
}

func (a *Analysis) storedIn(variable ir.Value) (values []ir.Value, isComplete bool) {
	if !a.isLocalScalar(variable) {
		return nil, false
	}
	isComplete = true
	if private, ok := variable.(*ir.Private); ok && !private.IsScalar() {
		isComplete = false
	} else if ok && private.Recipe.Kind != ir.PrivateRecipe {
		values, isComplete = a.storedIn(private.Var)
	}
	for _, user := range a.Uses[variable] {
		if store, ok := user.(*ir.Store); ok {
			values = append(values, store.Value)
		}
	}
	return values, isComplete
}

// IsFollowed reports whether Sources finds the pointers that an op passes on.
func (a *Analysis) IsFollowed(o ir.Op) bool {
	switch o := o.(type) {
	case *ir.Select, *ir.If:
		return true
	case *ir.Store:
		return a.isLocalScalar(o.Address)
	}
	return false
}

func (a *Analysis) isLocalScalar(address ir.Value) bool {
	return flow.IsLocal(address) && a.Uses.IsPlainScalar(address)
}
