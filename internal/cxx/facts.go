package cxx

import (
	"slices"
	"strings"

	"accgo/internal/analysis/flow"
	"accgo/internal/cxx/mark"
	"accgo/internal/cxx/program"
	"accgo/internal/directive"
	"accgo/internal/ir"
	"accgo/internal/llvm/text"
	"accgo/internal/structure"
	"accgo/internal/token"
)

// What the rest of a host function does with the variables that its constructs use.

func (h *hostFunction) noteFacts() {
	body := h.host.Function.Body()
	for variable, slot := range h.host.Slots {
		// In a construct, an address that was passed to an inlined function has gone nowhere.
		variable.Escapes = slices.ContainsFunc(body.Users[slot], func(user *text.Instruction) bool {
			return h.inConstruct[body.BlockOf[user]] == nil && !isAccess(user, slot) && !isInClause(body, user)
		})
	}
	h.shareQueuedMembers()
	for compute := range h.computes {
		uses := flow.UsesIn(compute.Body)
		for _, v := range compute.Body.Free() {
			if variable := flow.HostVariableAt(v); variable != nil && uses.Through(v).Escapes {
				variable.Escapes = true
			}
		}
	}
	for compute, marker := range h.computes {
		compute.LaterUses = map[*ir.Variable]ir.LaterUse{}
		for _, v := range compute.Body.Free() {
			if variable := flow.HostVariableAt(v); variable != nil && variable.Type.IsScalar() && variable.At != 0 {
				compute.LaterUses[variable] = h.laterUse(variable, marker)
				h.noteParameter(variable)
			}
		}
	}
}

func isAccess(in *text.Instruction, slot string) bool {
	return in.Opcode == text.Load || in.Opcode == text.Store && in.Operands[0].Value != slot
}

// isInClause reports whether an instruction gives a part of a directive its value.
func isInClause(body *program.Body, in *text.Instruction) bool {
	if in.Opcode != text.Store {
		return false
	}
	declaration := body.Declarations[in.Operands[1].Value]
	return declaration != nil && declaration.Name == mark.ValueName
}

func (h *hostFunction) noteParameter(variable *ir.Variable) {
	body, slot := h.host.Function.Body(), h.host.Slots[variable]
	stores := slices.DeleteFunc(slices.Clone(body.Users[slot]), func(in *text.Instruction) bool {
		return in.Opcode == text.Load || isInClause(body, in)
	})
	isSetOnEntry := len(stores) == 1 && stores[0].Opcode == text.Store && body.IsParameter(stores[0].Operands[0].Value)
	variable.IsKeptParameter = isSetOnEntry && !variable.Escapes
	var onlyReachesNumbers func(pointer string) bool
	onlyReachesNumbers = func(pointer string) bool {
		return !slices.ContainsFunc(body.Users[pointer], func(user *text.Instruction) bool {
			return !isAccess(user, pointer) && (user.Opcode != text.GetElementPtr || !onlyReachesNumbers(user.Result))
		})
	}
	isUsedOtherwise := func(in *text.Instruction) bool { return in.Opcode == text.Load && !onlyReachesNumbers(in.Result) }
	pointsToNumbers := variable.Type.IsDataPointer() && variable.Type.Elem.IsArithmetic()
	variable.IsOnlyIndexed = variable.IsKeptParameter && pointsToNumbers &&
		!slices.ContainsFunc(body.Users[slot], isUsedOtherwise)
}

// laterUse says whether what a construct leaves in a variable may be read.
func (h *hostFunction) laterUse(variable *ir.Variable, marker *text.Instruction) ir.LaterUse {
	body, slot := h.host.Function.Body(), h.host.Slots[variable]
	if slot == "" {
		return ir.LaterUse{IsPossible: true, MayBeReused: true}
	}
	arm := body.ArmOf(body.BodyMarker(marker))
	isRead := mayBeRead(body, slot, arm.Join)
	repeats := slices.Contains(structure.ReversePostorder(arm.Join, body.Successors), arm.Entry)
	site := h.Sites[program.MarkerIndex(marker)]
	next := h.nextRead(slot, site, arm)
	return ir.LaterUse{
		IsPossible: isRead || variable.Escapes || isInOuterClause(site, variable.Name), NextRead: next,
		MayBeReused: variable.Escapes || repeats || next == 0,
	}
}

// mayBeRead reports whether some path from a block reads a variable before it assigns that.
func mayBeRead(body *program.Body, slot string, from *program.Block) (isRead bool) {
	first := map[*program.Block]*text.Instruction{}
	for _, user := range slices.Backward(body.Users[slot]) {
		first[body.BlockOf[user]] = user
	}
	structure.ReversePostorder(from, func(block *program.Block) []*program.Block {
		use := first[block]
		if use == nil {
			return body.Successors(block)
		}
		isRead = isRead || use.Opcode != text.Store || !isAccess(use, slot)
		return nil
	})
	return isRead
}

// nextRead returns the place of the first use of a variable after a construct in the text, if that reads it.
func (h *hostFunction) nextRead(slot string, site *mark.Site, arm program.Arm) token.Pos {
	body := h.host.Function.Body()
	for _, user := range body.Users[slot] {
		if body.BlockOf[user].Index < arm.Join.Index {
			continue
		}
		at := h.Place(user.Attachments.Get("dbg"), token.Range{})
		if user.Opcode != text.Load || at < site.Statement.End || h.File.Kind(at) == token.Directive {
			return 0
		}
		return at
	}
	return 0
}

// isInOuterClause reports whether a construct around a site names a variable, and so may copy it at its end.
func isInOuterClause(site *mark.Site, name string) bool {
	for outer := site.Parent; outer != nil; outer = outer.Parent {
		for _, clause := range outer.Clauses {
			if slices.ContainsFunc(clause.Variables, func(v directive.Variable) bool { return v.Text == name }) {
				return true
			}
		}
	}
	return false
}

// checkHostUses reports the loop directives that no region reaches, and the host's calls of nohost routines.
func (u *Unit) checkHostUses(marked []*program.Function) {
	for _, function := range marked {
		for _, loop := range u.OrphanedLoops(function) {
			isInner := loop.Parent != nil && loop.Parent.Kind == directive.Loop
			if !isInner && !u.IsDeviceCode(function) {
				u.Report.Warnf(loop.At, "acc-orphaned-loop",
					"the host runs this loop, on its own copy of the data, since it is in no compute construct or routine; "+
						"write 'parallel loop'")
			}
		}
	}
	if !slices.ContainsFunc(u.Sites, func(site *mark.Site) bool { return site.Has(directive.NoHostClause) }) {
		return
	}
	for _, each := range u.Functions {
		if callee := u.Function(each.Name); u.isNoHost(callee) {
			u.checkNoHostCalls(callee)
		}
	}
}

func (u *Unit) isNoHost(function *program.Function) bool {
	site := u.RoutineSite(function)
	return site != nil && site.Has(directive.NoHostClause)
}

func (u *Unit) checkNoHostCalls(callee *program.Function) {
	for _, each := range u.Functions {
		caller := u.Function(each.Name)
		// Clang emits an inline function for the host even if only device code calls it.
		isOnlyOnDevice := u.IsDeviceCode(caller) && strings.HasPrefix(caller.Keywords.String(), "linkonce")
		if !caller.Mentions(callee.Name) || u.isNoHost(caller) || isOnlyOnDevice {
			continue
		}
		for _, block := range caller.Body().Blocks {
			for _, in := range block.Instructions {
				at := u.Place(in.Attachments.Get("dbg"), token.Range{})
				isAround := func(site *mark.Site) bool { return site.Kind.IsCompute() && site.Statement.Contains(at) }
				if text.GlobalName(in.Callee) == callee.Name && at != 0 && !slices.ContainsFunc(u.Sites, isAround) {
					u.Report.Errorf(at, "the 'nohost' routine '%s' can be called only in a compute construct "+
						"or another 'nohost' routine", callee.SourceName())
				}
			}
		}
	}
}
