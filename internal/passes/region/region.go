// Package region has the passes that see each construct where it stands in its host function. They give every
// variable a clause, cut the constructs off from the host's variables, and decide which loops run in parallel.
// What they make is the same for every device.
package region

import (
	"slices"

	"accgo/internal/analysis/flow"
	"accgo/internal/analysis/loops"
	"accgo/internal/ir"
	"accgo/internal/passes/pass"
)

// nameOf names a scalar in a message.
func nameOf(scalar ir.Value) string {
	if private, ok := scalar.(*ir.Private); ok {
		return private.Name
	}
	if variable := flow.VariableAt(scalar); variable != nil {
		return variable.Name
	}
	return unnamed
}

const unnamed = "flag"

// isUnnamed reports whether a scalar is one that a front end has made, or a copy of one.
func isUnnamed(scalar ir.Value) bool {
	if private, ok := scalar.(*ir.Private); ok {
		return private.Implicit && private.Name == unnamed && isUnnamed(private.Var)
	}
	return flow.VariableAt(scalar) == nil
}

// isHostScalar reports whether an address is that of one of the host's variables, after capture.
func isHostScalar(address ir.Value) bool { return ir.Is[*ir.DevicePointer](address) }

// hostVariablesOf returns the host's variables that a construct uses, before capture.
func hostVariablesOf(k pass.Construct) (variables []*ir.HostVariable) {
	for _, v := range k.Body.Free() {
		if variable, ok := v.(*ir.HostVariable); ok {
			variables = append(variables, variable)
		}
	}
	return variables
}

// hasCopyOf reports whether a loop or a construct has a private copy or a reduction of a variable.
func hasCopyOf(o ir.Op, variable ir.Value) bool {
	return slices.ContainsFunc(flow.PrivatesOf(o), func(private *ir.Private) bool { return private.Var == variable })
}

// implicitEntry builds the entry of a clause that the user did not write.
func implicitEntry(b *ir.Builder, clause ir.Clause, operand ir.Operand) *ir.DataEntry {
	operand.Implicit = true
	operand.Bounds = slices.Clone(operand.Bounds)
	return ir.Emit(b, operand.Var.Type(), &ir.DataEntry{Operand: operand, Clause: clause, Structured: true})
}

// inOrderCopy copies a region for a case that is seldom met, and of which no remark speaks.
func inOrderCopy(region *ir.Region, scalars flow.Scalars) *ir.Region {
	clone := loops.InOrderCopy(region, scalars)
	silence(clone)
	return clone
}

func silence(region *ir.Region) {
	for _, loop := range ir.All[*ir.Loop](region) {
		loop.IsQuiet = true
	}
}

// forgetTypes keeps LLVM from telling accesses apart by type, in code that runs because they were found to overlap.
func forgetTypes(region *ir.Region) {
	for _, store := range ir.All[*ir.Store](region) {
		store.MayAlias = true
	}
}
