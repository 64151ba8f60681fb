package cxx

import (
	"slices"

	"accgo/internal/analysis/flow"
	"accgo/internal/cxx/mark"
	"accgo/internal/cxx/raise"
	"accgo/internal/directive"
	"accgo/internal/ir"
)

// A private copy of a member takes its place in a method that is inlined. Any other method would use the original.

// checkPrivateMembers refuses the calls of such methods.
func (s *splitter) checkPrivateMembers() {
	for _, d := range ir.All[*raise.Directive](s.region) {
		for i, part := range d.Marked.Parts {
			member, isMember := d.Parts[i].Result.(*ir.GetMember)
			if part.Role == mark.Stem && part.IsPrivate && isMember && d.Body != nil {
				s.checkCallsWith(member, d.Body, part)
			}
		}
	}
}

func (s *splitter) checkCallsWith(member *ir.GetMember, body *ir.Region, part mark.Part) {
	k, objects := keys{}, map[string]bool{}
	for object := member.Base; object != nil; object = flow.Base(object) {
		objects[k.of(object)] = true
	}
	isObject := func(argument ir.Value) bool { return objects[k.of(argument)] }
	isMember := func(o ir.Op) bool {
		other, _ := o.(*ir.GetMember)
		return other != nil && other.Index == member.Index && other.Base.Type().Elem.Record == member.Base.Type().Elem.Record
	}
	usesMember := func(code *ir.Region) bool { return code.Contains(isMember) }
	writesMember := func(code *ir.Region) bool {
		uses := usesInCode(code)
		return code.Contains(func(o ir.Op) bool { return isMember(o) && uses.Through(o).Writes })
	}
	if part.Clause == directive.FirstprivateClause && !slices.ContainsFunc(flow.WithRoutines(body), writesMember) {
		// The original is as good.
		return
	}
	for _, call := range ir.All[*ir.Call](body) {
		routine := flow.RoutineOf(call)
		if routine == nil || !slices.ContainsFunc(call.Args, isObject) {
			continue
		}
		if slices.ContainsFunc(flow.WithRoutines(routine.Body), usesMember) {
			s.host.Constructs.Failf(call.Pos(), "'%s' would use the object's own '%s', and not the copy that '%s' makes; "+
				"pass that as an argument", routine.SourceName, member.Field().Name, part.Clause)
		}
	}
}
