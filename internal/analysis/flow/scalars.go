package flow

import "accgo/internal/ir"

// Scalars is the addresses of the variables that no pointer reaches, so that every access is in sight.
type Scalars map[ir.Value]bool

// AddCopies adds the copy of each scalar, given what a region's clone has for each value.
func (s Scalars) AddCopies(copies map[ir.Value]ir.Value) {
	for original, clone := range copies {
		if s[original] {
			s[clone] = true
		}
	}
}

// Touched returns the scalars that a region reads, and those that it writes, each in order of first access.
func (s Scalars) Touched(region *ir.Region) (read, written []ir.Value) {
	var reads, writes Variables
	for _, load := range ir.All[*ir.Load](region) {
		if s[load.Address] && !reads.Has(load.Address) {
			reads.Add(load.Address)
		}
	}
	eachAssigned(region, func(address ir.Value) {
		if s[address] && !writes.Has(address) {
			writes.Add(address)
		}
	})
	return reads.List, writes.List
}

// Localize gives each iteration of a loop its own variable in place of a scalar. first builds at the top of the body,
// where both can be used.
func (s Scalars) Localize(loop *ir.Loop, scalar ir.Value, first func(b *ir.Builder, local ir.Value)) ir.Value {
	local := &ir.Alloca{}
	if original := VariableAt(scalar); original != nil {
		local.Variable = &ir.Variable{Name: original.Name, Type: original.Type, At: loop.Pos()}
		local.Variable.Scope.Start = loop.Pos()
		for _, o := range ir.All[ir.Op](loop.Body) {
			local.Variable.Scope.End = max(local.Variable.Scope.End, o.Pos()+1)
		}
	}
	loop.Body.Replace(map[ir.Value]ir.Value{scalar: local})
	b := ir.NewBuilder(loop.Pos())
	first(b, ir.Emit(b, scalar.Type(), local))
	loop.Body.Prepend(b.Region.Ops...)
	s[local] = true
	return local
}
