package cxx

import (
	"fmt"
	"slices"
	"strings"

	"accgo/internal/abi"
	"accgo/internal/abi/rt"
	"accgo/internal/cxx/mark"
	"accgo/internal/cxx/program"
	"accgo/internal/directive"
	"accgo/internal/llvm/text"
)

// HostModule returns clang's module with a call in place of each site's marker, once the passes have outlined the
// sites. The branch after each marker becomes a jump, and LLVM drops the blocks that are then never reached.
// Unless the user wants some debug information, none is emitted. LLVM cannot cut it down to the lines alone.
func (u *Unit) HostModule(wantsDebugInfo bool) []byte {
	module := u.Program.Module
	indexes := map[*text.Instruction]int{}
	for index, call := range u.calls {
		indexes[call.marker] = index
	}
	for _, function := range u.MarkedFunctions() {
		u.editFunction(function, indexes)
	}
	for _, name := range []string{mark.SiteMarker, mark.PartMarker, mark.BodyMarker} {
		if marker := u.Function(name); marker != nil {
			module.Replace(marker.Span, fmt.Sprintf("define internal zeroext i1 @%s(i32 %%index) { ret i1 false }\n", name))
		}
	}
	u.removeAnnotations()
	module.Append(u.Thunks.String())
	for i, global := range u.Module.Globals {
		if global.Host != nil {
			address := global.Host.Address.(program.Operand).Value
			module.Append(fmt.Sprintf("@%s%d = internal constant ptr %s\n", abi.ReferencePrefix, i, address))
		}
	}
	for _, unit := range module.Node("!llvm.dbg.cu").Fields {
		if span := module.SpanOfNode(unit.Value); !wantsDebugInfo {
			module.Replace(span, strings.Replace(module.Source(span), "emissionKind: FullDebug", "emissionKind: NoDebug", 1))
		}
	}
	return []byte(module.String())
}

func (u *Unit) editFunction(function *program.Function, indexes map[*text.Instruction]int) {
	body, module := function.Body(), u.Program.Module
	code := &program.Code{Prefix: "accgo.site"}
	jump := func(marker *text.Instruction, replacement string, target int) {
		branch := body.ArmOf(marker).Branch
		module.Replace(marker.Span, replacement)
		module.Replace(branch.Span, fmt.Sprintf("  br label %s%s\n", branch.Operands[target].Value, location(branch)))
	}
	const intoArm, pastArm = 1, 2
	for _, marker := range body.Markers {
		code.Here = ""
		if index, isCalled := indexes[marker]; isCalled {
			u.emitCall(code, index)
		}
		jump(marker, code.Here, pastArm)
		switch site := u.Sites[program.MarkerIndex(marker)]; {
		case site.Kind == directive.Loop:
			jump(body.BodyMarker(marker), "", intoArm)
		case site.HasBody():
			jump(body.BodyMarker(marker), "", pastArm)
		}
	}
	module.Insert(body.Blocks[0].Instructions[0].Start, code.Entry)
}

func location(in *text.Instruction) string {
	if node := in.Attachments.Get("dbg"); node != "" {
		return ", !dbg " + node
	}
	return ""
}

func (u *Unit) emitCall(code *program.Code, index int) {
	call, outlined := u.calls[index], u.Module.HostCalls[index]
	var arguments []string
	for _, variable := range outlined.Variables {
		arguments = append(arguments, variable.HostAddress.(program.Expression).Emit(code))
	}
	if strings.Contains(code.Here, "@"+rt.Peek.Symbol) {
		u.Declare(rt.Peek.Symbol, rt.Peek.Signature)
	}
	callee := outlined.Function.Name
	if call.isOnce {
		callee = u.defineOnce(callee, len(arguments))
	}
	handle := code.Compute("call ptr @%s(%s)%s", callee, strings.Join(arguments, ", "), location(call.marker))
	if call.Handle != "null" && !call.isOnce {
		code.Here += fmt.Sprintf("  store ptr %s, ptr %s\n", handle, call.Handle)
	}
}

// defineOnce adds a function that calls a site only the first time, and returns its name.
func (u *Unit) defineOnce(site string, arguments int) string {
	var parameters []string
	for i := range arguments {
		parameters = append(parameters, fmt.Sprint("ptr %argument", i))
	}
	const form = `@%[1]s_done = internal global i32 0
define internal ptr @%[1]s_once(%[2]s) {
  %%done = atomicrmw xchg ptr @%[1]s_done, i32 1 seq_cst
  switch i32 %%done, label %%end [ i32 0, label %%first ]
first:
  call ptr @%[1]s(%[2]s)
  br label %%end
end:
  ret ptr null
}
`
	fmt.Fprintf(&u.Thunks, form, site, strings.Join(parameters, ", "))
	return site + "_once"
}

// removeAnnotations drops the table that would keep each routine's host version, unless the user has entries in it.
func (u *Unit) removeAnnotations() {
	annotations, table := u.Annotations()
	for _, texts := range annotations {
		if slices.ContainsFunc(texts, func(text string) bool { return !strings.HasPrefix(text, mark.RoutinePrefix) }) {
			return
		}
	}
	if table != nil {
		u.Program.Replace(table.Span, "")
	}
}
