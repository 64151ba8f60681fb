package hostcheck

import (
	"fmt"
	"strconv"
	"strings"

	"accgo/internal/abi"
	"accgo/internal/abi/rt"
	"accgo/internal/ir"
	"accgo/internal/llvm/text"
)

// emitter writes new instructions, and the globals that they need. Values are LLVM text without their types.
type emitter struct {
	// code has the instructions that have not been placed yet, and data the definitions of the globals.
	code, data strings.Builder
	sites      map[site]string
	texts      map[string]*ir.Global
	// hooks has those that are called, by symbol.
	hooks       map[string]*rt.Function
	temporaries int
}

// site is what a struct check_site says of host code.
type site struct {
	place
	// name is that of the variable, or empty.
	name     string
	function string
	flags    int64
	loopLine int
}

func newEmitter() *emitter {
	return &emitter{sites: map[site]string{}, texts: map[string]*ir.Global{}, hooks: map[string]*rt.Function{}}
}

// takeCode returns the instructions that have been written since the last call.
func (e *emitter) takeCode() string {
	code := e.code.String()
	e.code.Reset()
	return code
}

// textAddress returns a constant string, or the null pointer for "".
func (e *emitter) textAddress(contents string) ir.Value {
	if contents == "" {
		return ir.Null
	}
	global := e.texts[contents]
	if global == nil {
		global = &ir.Global{Name: fmt.Sprint("accgo.host.text.", len(e.texts))}
		e.texts[contents] = global
		fmt.Fprintf(&e.data, "@%s = private unnamed_addr constant [%d x i8] c%s\n",
			global.Name, len(contents)+1, ir.Quote(contents+"\x00"))
	}
	return global
}

// siteAddress returns the record of a site. Equal sites share one.
func (e *emitter) siteAddress(s site) string {
	if e.sites[s] == "" {
		e.sites[s] = fmt.Sprint("@accgo.host.site.", len(e.sites))
		e.defineTable(e.sites[s], abi.Words(abi.CheckSite{
			File:     e.textAddress(s.file),
			Line:     int64(s.line),
			Name:     e.textAddress(s.name),
			Flags:    s.flags,
			Function: e.textAddress(s.function),
			LoopLine: int64(s.loopLine),
		}))
	}
	return e.sites[s]
}

// defineTable defines a writable record, whose words are integers, globals and null pointers.
func (e *emitter) defineTable(symbol string, words []ir.Value) {
	var types, values []string
	for _, word := range words {
		typ, value := "ptr", "null"
		if global, ok := word.(*ir.Global); ok {
			value = "@" + global.Name
		} else if word != ir.Null {
			typ, value = "i64", word.(*ir.IntConst).Value.String()
		}
		types = append(types, typ)
		values = append(values, typ+" "+value)
	}
	fmt.Fprintf(&e.data, "%s = private global { %s } { %s }\n",
		symbol, strings.Join(types, ", "), strings.Join(values, ", "))
}

// hookType returns the type of a hook's parameter or result, all of which are 8 bytes.
func hookType(t *ir.Type) string {
	switch t.Kind {
	case ir.VoidKind:
		return "void"
	case ir.PointerKind:
		return "ptr"
	}
	return "i64"
}

func declarationOf(hook *rt.Function) string {
	var types []string
	for _, param := range hook.Signature.Params {
		types = append(types, hookType(param))
	}
	result := hookType(hook.Signature.Elem)
	return fmt.Sprintf("declare hidden %s @%s(%s) nounwind\n", result, hook.Symbol, strings.Join(types, ", "))
}

// callHook writes a call, and returns any result.
func (e *emitter) callHook(hook *rt.Function, values ...string) string {
	e.hooks[hook.Symbol] = hook
	var arguments []string
	for i, param := range hook.Signature.Params {
		arguments = append(arguments, hookType(param)+" "+values[i])
	}
	call := fmt.Sprintf("call %s @%s(%s)", hookType(hook.Signature.Elem), hook.Symbol, strings.Join(arguments, ", "))
	if hook.Signature.Elem.Kind != ir.VoidKind {
		return e.compute("%s", call)
	}
	fmt.Fprintf(&e.code, "  %s\n", call)
	return ""
}

// compute writes an instruction, and returns its result.
func (e *emitter) compute(format string, args ...any) string {
	e.temporaries++
	name := fmt.Sprint("%accgo.", e.temporaries)
	fmt.Fprintf(&e.code, "  %s = %s\n", name, fmt.Sprintf(format, args...))
	return name
}

// long converts an integer or a pointer to i64.
func (e *emitter) long(v text.Operand) string {
	switch v.Type {
	case "i64":
		return v.Value
	case "ptr":
		return e.compute("ptrtoint ptr %s to i64", v.Value)
	}
	return e.compute("sext %s %s to i64", v.Type, v.Value)
}

// sizeOf returns the bytes that an access to a type covers, as a constant.
func sizeOf(typ string) string {
	if bits, isInteger := text.IntegerBits(typ); isInteger {
		return strconv.Itoa((bits + 7) / 8)
	}
	return "ptrtoint (ptr getelementptr (" + typ + ", ptr null, i32 1) to i64)"
}

// hasConstantSize is false of a scalable vector, and of a struct of them.
func hasConstantSize(typ string) bool { return !strings.Contains(typ, "<vscale ") }
