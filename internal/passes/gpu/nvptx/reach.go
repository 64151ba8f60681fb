package nvptx

import (
	"fmt"
	"slices"

	"accgo/internal/ir"
)

// describeNeeds tells the link what the kernels need of other files, and what each exported routine does. A routine
// that is missing, or that no GPU can run, then matters only if some kernel reaches it.
func (x *imageBuilder) describeNeeds() {
	var kernels []*ir.Function
	x.image.Needs = map[string]ir.Needs{}
	for _, function := range x.image.Module.Functions {
		if function.Kernel != nil {
			kernels = append(kernels, function)
		} else if function.Linkage == ir.Exported {
			x.image.Needs[x.hostNames[function]] = x.needsOf(function)
		}
	}
	x.image.Needs[ir.AllKernels] = x.needsOf(kernels...)
}

// needsOf follows the calls that the source spells out. Where a pointer leads is known only when it is called.
func (x *imageBuilder) needsOf(reached ...*ir.Function) (needs ir.Needs) {
	for i := 0; i < len(reached); i++ {
		function := reached[i]
		if function.Body == nil {
			needs.Imports = append(needs.Imports, x.hostNames[function])
		}
		if function.HostOnly != "" && needs.Problem == "" {
			file, line := x.Module.LocateForProgram(function.HostOnlyAt)
			needs.Problem = fmt.Sprintf("%s:%d: %s", file, line, function.HostOnly)
		}
		for _, call := range ir.All[*ir.Call](function.Body) {
			callee, isNamed := call.Callee.(*ir.Function)
			if isNamed && !call.ThroughPointer && x.hostNames[callee] != "" && !slices.Contains(reached, callee) {
				reached = append(reached, callee)
			}
		}
	}
	return needs
}
