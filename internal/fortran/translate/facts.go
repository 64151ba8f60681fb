package translate

import (
	"slices"
	"strings"

	"accgo/internal/analysis/flow"
	"accgo/internal/fortran/fir"
	"accgo/internal/ir"
	"accgo/internal/mlir"
)

// What Fortran promises of the variables that a procedure's constructs use, and what the rest of it does with them.

func (h *hostProcedure) noteComponent(descriptor place, view *ir.Variable) {
	identity := identityOf(descriptor)
	h.isIndexed[view] = strings.Contains(view.Name, "(")
	if !slices.Contains(h.components[identity], view) {
		h.components[identity] = append(h.components[identity], view)
	}
}

func (t *translator) noteFacts() {
	isReached := map[*ir.Variable]bool{}
	for _, views := range t.host.components {
		for _, view := range views {
			// Some other object's descriptor, which the device reads, may be this one.
			isReached[view] = true
		}
	}
	for compute, o := range t.host.computes {
		compute.LaterUses = map[*ir.Variable]ir.LaterUse{}
		uses, named := flow.UsesIn(compute.Body), namedIn(compute)
		for _, v := range named {
			variable := v.Variable
			variable.Escapes = variable.Escapes || uses.Through(v).Escapes
			if variable.Type.IsScalar() {
				compute.LaterUses[variable] = t.laterUse(variable, o)
			}
		}
		t.host.markTwins(named)
	}
	for _, v := range t.host.variables {
		// A routine may read the descriptor of a static one.
		v.Variable.HasNoAlias = !isReached[v.Variable] && !v.Variable.IsStatic
	}
}

func namedIn(compute *ir.Compute) (variables []*ir.HostVariable) {
	for _, v := range compute.Body.Free() {
		if host, isOfHost := v.(*ir.HostVariable); isOfHost {
			variables = append(variables, host)
		}
	}
	return variables
}

// markTwins finds the views such as p(i)%u and p(j)%u, which may be one array.
func (h *hostProcedure) markTwins(named []*ir.HostVariable) {
	for _, views := range h.components {
		var twins []*ir.Variable
		for _, v := range named {
			if slices.Contains(views, v.Variable) && h.isIndexed[v.Variable] {
				twins = append(twins, v.Variable)
			}
		}
		for _, twin := range twins {
			twin.IsReferent = twin.IsReferent || len(twins) > 1
		}
	}
}

// laterUse says whether what a construct leaves in a variable may be read.
func (t *translator) laterUse(variable *ir.Variable, compute *mlir.Op) ir.LaterUse {
	declare := t.host.locals[variable]
	if declare == nil || !t.isOnlyNamed(declare) {
		return ir.LaterUse{IsPossible: true, MayBeReused: true}
	}
	reader := fir.FateAfter(compute, declare.Result()).Reader
	use := ir.LaterUse{IsPossible: reader != nil, MayBeReused: true}
	if reader.Is("fir.load") && reader.Enclosing(fir.Computes...) == nil && t.file.At(reader) > t.file.At(compute) {
		use.NextRead = t.file.At(reader)
		use.MayBeReused = compute.Enclosing("fir.do_loop") != nil || reader.Block != compute.Block
	}
	return use
}

// isOnlyNamed reports whether each use of a variable is over when its op ends, and none is a result's or a construct's
// that lasts.
func (t *translator) isOnlyNamed(declare *mlir.Op) bool {
	return !isEquivalenced(declare) && !slices.ContainsFunc(t.users[declare.Result()], func(user *mlir.Op) bool {
		isAccess := user.Is("fir.load", "fir.call", fir.Do) || user.Is("fir.store") && user.Operands[0] != declare.Result()
		isForDeclare := user.Is(fir.Entries...) && slices.ContainsFunc(t.users[user.Result()], isDeclareDirective)
		return !isAccess && !fir.IsDirective(user) || isForDeclare
	})
}

func isDeclareDirective(o *mlir.Op) bool { return o.Is("acc.declare_enter") }
