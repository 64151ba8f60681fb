package raise

import (
	"regexp"
	"slices"

	"accgo/internal/cxx/program"
	"accgo/internal/ir"
)

// std::visit calls through a constant table if it has several variants, or a large one. Each function in that is called
// by name instead, so that it can be inlined and its visitor taken apart.

var visitTable = regexp.MustCompile(`@"?(_ZNSt8__detail9__variant12__gen_vtable[\w$]*_S_vtableE)`)

// visitedFunctions returns those in the table that the frame's function uses, or nil if it uses none.
func (f *frame) visitedFunctions() (functions []*program.Function) {
	table := visitTable.FindStringSubmatch(f.Source(f.function.Span))
	if table == nil {
		return nil
	}
	for _, match := range addressOfSymbol.FindAllStringSubmatch(f.Global(table[1]).Value, -1) {
		if function := f.Function(match[1]); function != nil && !slices.Contains(functions, function) {
			functions = append(functions, function)
		}
	}
	return functions
}

// callOneOf calls through a pointer that must lead to one of some functions.
func (f *frame) callOneOf(pointer ir.Value, functions []*program.Function, c callSite) ir.Value {
	first := func() ir.Value {
		result := f.callFunction(functions[0], c)
		if f.hasStopped && c.resultType != "void" {
			result = f.zero(f.LLVMType(c.resultType))
		}
		// The others may yet return.
		f.hasStopped = false
		return result
	}
	if len(functions) == 1 {
		return first()
	}
	isFirst := f.Compare(ir.Equal, f.Convert(pointer, ir.Address), f.Convert(f.hostFunction(functions[0]), ir.Address))
	return f.either(isFirst, c, first, func() ir.Value { return f.callOneOf(pointer, functions[1:], c) })
}
