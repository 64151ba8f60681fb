package depend

import (
	"strconv"
	"strings"

	"accgo/internal/analysis/flow"
	"accgo/internal/ir"
)

// spellPoly writes a polynomial over a unit as an expression, if it divides and each symbol is a variable.
func (n *Nest) spellPoly(p poly, unit int64) (text string, ok bool) {
	for _, factors := range p.products() {
		coefficient := p[factors] / unit
		var words []string
		if size := abs(coefficient); size != 1 || factors == "" {
			words = append(words, strconv.FormatInt(size, 10))
		}
		for _, id := range factors {
			load, _ := n.symbol(id).value.(*ir.Load)
			if load == nil || flow.VariableAt(load.Address) == nil {
				return "", false
			}
			words = append(words, flow.VariableAt(load.Address).Name)
		}
		if p[factors]%unit != 0 {
			return "", false
		}
		sign := "+"
		if coefficient < 0 {
			sign = "-"
		}
		text += sign + strings.Join(words, "*")
	}
	if text == "" {
		return "0", true
	}
	return strings.TrimPrefix(text, "+"), true
}

// spell names a pointer or an object much as the source does, without subscripts.
func (n *Nest) spell(v ir.Value) string {
	switch o := v.(type) {
	case *ir.Load:
		if member, ok := o.Address.(*ir.GetMember); ok {
			return n.spell(member)
		}
		return n.spell(flow.Root(o.Address))
	case *ir.GetMember:
		if root := flow.Root(o.Base); root == o.Base && !flow.IsObject(root) {
			return n.Notation.Member(n.spell(root), o.Field().Name, true)
		}
		return n.Notation.Member(n.spell(o.Base), o.Field().Name, false)
	case *ir.PtrStride, *ir.Cast:
		if base := flow.Base(v); base != nil {
			return n.spell(base)
		}
	case *ir.Private:
		return o.Name
	case *ir.Param:
		// A routine starts by storing each parameter in its variable.
		for _, user := range n.Aliases.Uses[o] {
			if store, ok := user.(*ir.Store); ok && store.Value == v && flow.VariableAt(store.Address) != nil {
				return flow.VariableAt(store.Address).Name
			}
		}
	}
	if variable := flow.VariableAt(flow.Origin(v)); variable != nil {
		return variable.Name
	}
	return "a pointer"
}

func (n *Nest) nameOf(p place) string { return n.spell(p.pointer()) }

// memberOfObject returns the member that an access is of, if its pointer only stands for an object, as C++'s this does.
// It returns nil for any other.
func (n *Nest) memberOfObject(a *access) ir.Value {
	if len(a.levels) > 1 || !pointsToOne(a.root.value) {
		return nil
	}
	for address := a.Address; address != nil; address = flow.Base(address) {
		if ir.Is[*ir.GetMember](address) {
			return address
		}
	}
	return nil
}

func pointsToOne(pointer ir.Value) bool {
	variable := flow.VariableAt(flow.Origin(pointer))
	return variable != nil && variable.PointsToOne
}

// namesIn returns the name of a place, or those of its members that the nest uses if memberOfObject knows them.
func (n *Nest) namesIn(p place) (names []string) {
	for _, a := range n.accesses {
		if member := n.memberOfObject(a); member != nil && len(p.levels) == 1 && a.root == p.root {
			names = append(names, n.spell(member))
		}
	}
	if names == nil {
		return []string{n.nameOf(p)}
	}
	return names
}
