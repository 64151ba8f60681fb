package passes

import (
	"slices"

	"accgo/internal/analysis/flow"
	"accgo/internal/ir"
)

// markReadOnly finds the loads through a kernel's arguments that none of its writes can reach. A GPU
// takes those through a cache that is not kept coherent.
func (e *gpuEntry) markReadOnly(body *ir.Region) {
	type write struct {
		root  ir.Value
		class string
	}
	var writes []write
	note := func(address ir.Value, isTyped bool) {
		root, class := flow.Root(address), ""
		if isTyped {
			class = address.Type().Elem.AliasClass()
		}
		if !isKernelVariable(root) && !e.partials[flow.Origin(root)] {
			writes = append(writes, write{root, class})
		}
	}
	body.Walk(func(o ir.Op) bool {
		switch o := o.(type) {
		case *ir.Store:
			note(o.Address, !o.MayAlias)
		case *ir.AtomicUpdate:
			note(o.Address, true)
		case *ir.Copy:
			note(o.To, false)
		case *ir.Fill:
			note(o.Address, false)
		case *ir.Call:
			if !flow.IsPureCall(o) {
				writes = append(writes, write{})
			}
		}
		return true
	})
	for _, load := range ir.All[*ir.Load](body) {
		root, class := flow.Root(load.Address), load.Type().AliasClass()
		load.ReadOnly = e.pointers[root] != nil && ir.IsPure(load) && !slices.ContainsFunc(writes, func(w write) bool {
			differsInType := w.class != "" && class != "" && w.class != class && !load.MayAlias
			return w.root == root || !differsInType && !e.isWorkspace(w.root) && !e.excludes(root, w.root) && !e.excludes(w.root, root)
		})
	}
}

func isKernelVariable(root ir.Value) bool {
	switch root.(type) {
	case *ir.Alloca, *ir.Private, *ir.GridValue:
		return true
	}
	return false
}

func (e *gpuEntry) isWorkspace(root ir.Value) bool {
	call, ok := root.(*ir.Call)
	if !ok {
		return false
	}
	callee, ok := call.Callee.(*ir.Function)
	return ok && callee.Name == "accgo1_workspace_allocate"
}

// excludes reports whether what is known of one argument keeps another from reaching its memory.
func (e *gpuEntry) excludes(root, otherRoot ir.Value) bool {
	own, other := e.pointers[root], e.pointers[otherRoot]
	if own == nil || own.Variable == nil || other == nil || other.Variable == nil || own.Variable == other.Variable {
		return false
	}
	isRestrict := func(p *ir.DevicePointer) bool {
		return !p.IsObject && (e.SafePointers || p.Variable.Type.Qualifiers&ir.Restrict != 0)
	}
	if own.IsObject {
		return other.IsObject || isRestrict(other)
	}
	// A pointer that is not restrict itself may have been made from one that is.
	return isRestrict(own) && (isRestrict(other) || own.Variable.IsOnlyIndexed || other.Variable.IsKeptParameter)
}
