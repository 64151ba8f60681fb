package program

import (
	"slices"

	"accgo/internal/ir"
)

// virtualBase is one that a class names itself.
type virtualBase struct {
	// slot is how many bytes before the address of the class's table its offset is kept.
	slot int64
	node string
}

// VirtualBaseAt returns the virtual base of a class that has a slot in its table, or nil. Debug information gives the
// slots of direct bases alone. Those of a first base hold for the class too.
func (p *Program) VirtualBaseAt(t *ir.Type, slot int64) *ir.Type {
	candidates := p.virtualBasesOf(t)
	for class := p.ClassOf(t); class != nil; class = p.ClassOf(t) {
		for _, base := range class.virtualBases {
			if base.slot == slot {
				return p.DebugType(base.node)
			}
			candidates = slices.DeleteFunc(candidates, func(node string) bool { return node == base.node })
		}
		if fields := t.Record.Fields; len(fields) == 0 || fields[0].Name != "" || fields[0].Offset != 0 {
			break
		}
		t = t.Record.Fields[0].Type
	}
	slices.Sort(candidates)
	if len(slices.Compact(candidates)) != 1 {
		return nil
	}
	return p.DebugType(candidates[0])
}

// HasVirtualBases reports whether a type is a class that has any, however indirect.
func (p *Program) HasVirtualBases(t *ir.Type) bool { return len(p.virtualBasesOf(t)) > 0 }

// virtualBasesOf returns the node of each, however indirect. Some may be repeated.
func (p *Program) virtualBasesOf(t *ir.Type) (nodes []string) {
	class := p.ClassOf(t)
	if class == nil {
		return nil
	}
	for _, base := range class.virtualBases {
		nodes = slices.Concat(nodes, []string{base.node}, p.virtualBasesOf(p.DebugType(base.node)))
	}
	for _, field := range t.Record.Fields {
		if field.Name == "" {
			nodes = append(nodes, p.virtualBasesOf(field.Type)...)
		}
	}
	return nodes
}
