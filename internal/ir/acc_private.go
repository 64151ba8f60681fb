package ir

import "slices"

// Recipes, and the ops of private storage.

// RecipeKind is the clause that a recipe serves.
type RecipeKind string

const (
	PrivateRecipe      RecipeKind = "private"
	FirstprivateRecipe RecipeKind = "firstprivate"
	ReductionRecipe    RecipeKind = "reduction"
)

// Recipe says how to make, fill, combine and release private copies of one type. It is the meaning of its clause.
//
// Init takes the original's address and yields the copy's. The others take the original's and the copy's.
// All then take the bounds. Regions that have nothing to do are nil.
//
//	acc.reduction.recipe @name : !cir.ptr<!s32i> reduction_operator <add> init { ... } combiner { ... }
type Recipe struct {
	Name string
	Kind RecipeKind
	Elem *Type
	// Operator is that of a reduction's clause.
	Operator Operator
	// Rank is the number of bounds.
	Rank int
	// IsPlain says that the regions only allocate, copy bytes, and apply Operator to each scalar. Only then may
	// a pass take a short cut, such as a shuffle. Any other recipe runs as written: each copy gets one Init, and
	// one Destroy. Its Init takes the copy's storage from an Allocate, since a copy may outlive its thread.
	IsPlain bool

	Init, Copy, Combiner, Destroy *Region
}

// Regions returns the places of the recipe's regions.
func (r *Recipe) Regions() []**Region { return []**Region{&r.Init, &r.Copy, &r.Combiner, &r.Destroy} }

// Private is the address of a private copy, within the construct that lists it.
//
//	%p = acc.reduction varPtr(%sum) recipe(@name) {name = "sum"}
//	acc.private, acc.firstprivate
type Private struct {
	op
	Operand
	Recipe *Recipe
	// Variable is the whole variable, for debuggers, or nil.
	Variable *Variable
}

// Arguments returns what one of the recipe's regions takes, given its addresses.
func (o *Private) Arguments(addresses ...Value) []Value { return append(addresses, o.Bounds...) }

// IsScalar reports whether the copy is one plain number or pointer.
func (o *Private) IsScalar() bool {
	return len(o.Bounds) == 0 && o.Recipe.Elem.IsScalar() && o.Recipe.IsPlain
}

// IsBiased reports whether the copy is reached through a pointer that may lie outside it. That keeps it off the
// stack, where LLVM would take the pointer for one to another object.
func (o *Private) IsBiased() bool {
	return slices.ContainsFunc(o.Bounds, func(bounds Value) bool { return !IsInt(bounds.(*Bounds).Lower, 0) })
}

// IsReduction reports whether a value is the private copy of a reduction.
func IsReduction(v Value) bool {
	private, ok := v.(*Private)
	return ok && private.Recipe.Kind == ReductionRecipe
}

// Allocate is private storage, of the result's target type or of an array of it. A pass decides where it lives.
//
//	%p = accgo.allocate %bytes
type Allocate struct {
	op
	Bytes Value
	// Shared says that another thread releases it.
	Shared bool
}

// Release ends storage that Allocate made.
//
//	accgo.release %p
type Release struct {
	op
	Memory Value
	Shared bool
}

func (o *Private) Operands() []*Value  { return places([][]Value{o.Bounds}, &o.Var) }
func (o *Allocate) Operands() []*Value { return []*Value{&o.Bytes} }
func (o *Release) Operands() []*Value  { return []*Value{&o.Memory} }
