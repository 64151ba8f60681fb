package lower

import (
	"fmt"
	"slices"
	"strings"

	"accgo/internal/abi"
	"accgo/internal/ir"
	"accgo/internal/syntax"
	"accgo/internal/token"
	"accgo/lower/ctype"
)

// Complete finishes the plan for the host C, once the passes have outlined the sites.
func Complete(plan *syntax.Plan, outline *syntax.Unit, module *ir.Module) {
	for site, call := range plan.Calls {
		outlined := module.HostCalls[site.Index]
		call.Function = outlined.Function.Name
		for _, variable := range outlined.Variables {
			call.Arguments = append(call.Arguments, variable.HostAddress.(hostExpression).text)
		}
	}
	var declaredAt []token.Pos
	for i, global := range module.Globals {
		if global.Host != nil {
			host := global.Host.Address.(hostExpression)
			addReference(plan, i, host)
			declaredAt = append(declaredAt, host.after)
		}
	}
	// Clang emits a function's statics only with the function, which nothing else may call.
	for name, declarators := range outline.Scope.Names {
		for _, declarator := range declarators {
			if body := declarator.Declaration.Body; !body.Empty() && slices.ContainsFunc(declaredAt, body.Contains) {
				plan.References = append(plan.References, "(void)&"+name+";")
			}
		}
	}
	slices.Sort(plan.References)
}

// addReference makes the host C keep one of its symbols, under the name by which the IR's global finds it.
func addReference(plan *syntax.Plan, global int, host hostExpression) {
	const form = "static void *const %s%d __attribute__((nodebug)) = (void *)%s;"
	reference := fmt.Sprintf(form, abi.ReferencePrefix, global, host.text)
	if host.after != 0 {
		plan.After[host.after] = append(plan.After[host.after], reference)
	} else {
		plan.References = append(plan.References, reference)
	}
	if host.definition != "" {
		plan.Epilogue = append(plan.Epilogue, host.definition)
	}
}

// assertLayouts makes clang confirm each layout that was used.
func (u *unit) assertLayouts() {
	for _, t := range u.hostRecords {
		info := u.records[t.Record]
		if !t.Record.Complete || info.spelling == "" {
			continue
		}
		const form = `_Static_assert(%s, "accgo cannot lay out this struct as clang does");`
		assertion := fmt.Sprintf(form, strings.Join(u.layoutFacts(t, info), " && "))
		if end := info.declaration.End; info.declaration.Scope == u.outline.Scope {
			u.plan.Epilogue = append(u.plan.Epilogue, assertion)
		} else if end != 0 {
			u.plan.After[end] = append(u.plan.After[end], assertion)
		}
	}
}

// layoutFacts also gives the types of the members a spelling, so that their own layouts can be asserted.
func (u *unit) layoutFacts(t *ir.Type, info *recordInfo) []string {
	facts := []string{fmt.Sprintf("sizeof(%s) == %d", info.spelling, t.Size())}
	for _, member := range ctype.NamedMembers(t.Record) {
		if member.Width > 0 {
			continue
		}
		offset := fmt.Sprintf("__builtin_offsetof(%s, %s) == %d", info.spelling, member.Name, member.Offset)
		facts = append(facts, offset)
		u.describeHostType(member.Type, fmt.Sprintf("((%s *)0)->%s", info.spelling, member.Name), info.declaration)
	}
	return facts
}
