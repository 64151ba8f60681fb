package hostcheck

import (
	"slices"
	"strings"

	"accgo/internal/abi"
	"accgo/internal/abi/hook"
	"accgo/internal/abi/rt"
	"accgo/internal/llvm/text"
)

// These start the names of LLVM's intrinsics, of OpenACC's library routines and those of them that copy memory, and
// of the functions for directives.
const (
	intrinsicPrefix   = "llvm."
	routinePrefix     = "acc_"
	copyRoutinePrefix = "acc_memcpy_"
	generatedPrefix   = "__accgo_"
)

func isCall(in *text.Instruction) bool { return in.Opcode == text.Call || in.Opcode == text.Invoke }

func isMustTail(in *text.Instruction) bool { return in.Keywords.Has("musttail") }

// byValueType returns the type of the struct that an argument is a copy of, or "".
func byValueType(argument text.Operand) string { return argument.Attributes.Argument("byval") }

func (f *function) call(in *text.Instruction) {
	if in.Callee == "" {
		// What inline assembly does is unknown.
		return
	}
	for _, argument := range in.Operands {
		if typ := byValueType(argument); typ != "" {
			f.access(hook.HostRead, argument, typ)
		}
	}
	name := text.GlobalName(in.Callee)
	definition := f.definitions[name]
	switch effects := effectsOf(name); {
	case definition != nil:
		if !hasLines(definition) {
			f.callHook(hook.HostCall, f.here("", 0))
		}
	case effects != nil && fits(effects, in):
		f.libraryCall(in, effects)
		return
	case strings.HasPrefix(name, "llvm.lifetime.start"):
		f.lifetimeStart(in)
	case strings.HasPrefix(name, routinePrefix):
		f.callHook(hook.HostCall, f.here(f.nameOfFirst(in.Operands), 0))
		if strings.HasPrefix(name, copyRoutinePrefix) {
			f.measureGlobals(in.Operands)
		}
	case mayAccessArguments(name):
		f.lend(in.Operands)
	}
	if f.belongsInCallStack(in) {
		mark := f.callHook(hook.HostPush, f.here("", 0))
		f.after(func() { f.callHook(hook.HostPop, mark) })
	}
}

// lifetimeStart begins a variable anew each time that its block is entered.
func (f *function) lifetimeStart(call *text.Instruction) {
	// Before LLVM 22 a size comes before the address.
	for _, argument := range call.Operands {
		if f.escapes[argument.Value] && f.opcodeOf(argument.Value) == text.Alloca {
			f.after(func() { f.beginVariable(f.results[argument.Value]) })
		}
	}
}

// mayAccessArguments reports whether a function that the module does not define may access the program's data through
// its pointers. The name is empty for an indirect call.
func mayAccessArguments(name string) bool {
	if strings.HasPrefix(name, intrinsicPrefix) {
		// These are the masked loads and stores of vectors.
		return strings.Contains(name, "mask")
	}
	return !strings.HasPrefix(name, generatedPrefix)
}

// belongsInCallStack reports whether a call leads to code of the program, whose reports should name the call.
func (f *function) belongsInCallStack(call *text.Instruction) bool {
	name := text.GlobalName(call.Callee)
	if definition := f.definitions[name]; definition != nil && !hasLines(definition) {
		return false
	}
	if f.offsetAfter(call) == 0 || isOfRuntime(name) || returnsTwice(name) || name == flangMain {
		return false
	}
	return f.mayReachDirective(call) && f.currentPlace().file != ""
}

func isOfRuntime(name string) bool {
	hasPrefix := func(prefix string) bool { return strings.HasPrefix(name, prefix) }
	return hasPrefix(routinePrefix) || hasPrefix(generatedPrefix) || hasPrefix(rt.Prefix)
}

func returnsTwice(name string) bool {
	return slices.Contains([]string{"setjmp", "sigsetjmp", "vfork", "getcontext"}, strings.TrimLeft(name, "_"))
}

func (f *function) nameOfFirst(arguments []text.Operand) string {
	if len(arguments) == 0 || arguments[0].Type != "ptr" {
		return ""
	}
	return f.nameOf(arguments[0].Value)
}

// measureGlobals tells the checker the sizes of the global variables among some arguments. It knows those of locals.
func (f *function) measureGlobals(arguments []text.Operand) {
	for _, argument := range arguments {
		if variable := f.sized[text.GlobalName(argument.Value)]; variable != nil {
			f.callHook(hook.HostGlobal, argument.Value, sizeOf(variable.Type))
		}
	}
}

// lend tells the checker of pointers that code without checks is given.
func (f *function) lend(arguments []text.Operand) {
	for _, argument := range arguments {
		if f.mayBeMapped(argument) && byValueType(argument) == "" {
			f.callHook(hook.HostLend, f.here("", 0), argument.Value)
		}
	}
}

// libraryCall reports the effects of a call that fits them.
func (f *function) libraryCall(call *text.Instruction, effects []effect) {
	for _, e := range effects {
		if !e.followsCall() {
			f.report(e, call)
		}
	}
	if f.offsetAfter(call) == 0 {
		// What it writes cannot be reported after it, so the checker is left to find that later.
		f.lend(call.Operands)
	}
	for _, e := range effects {
		if e.followsCall() && f.offsetAfter(call) != 0 {
			f.after(func() { f.report(e, call) })
		}
	}
}

func (f *function) report(e effect, call *text.Instruction) {
	switch e.kind {
	case exitEffect:
		f.callHook(hook.HostExit)
	case printEffect:
		f.readPrintedStrings(call.Operands[e.pointer], call.Operands[e.pointer+1:])
	default:
		if pointer := valueAt(call, e.pointer); f.mayBeMapped(pointer) {
			f.reportOnMemory(e, call, pointer.Value)
		}
	}
}

func (f *function) reportOnMemory(e effect, call *text.Instruction, address string) {
	if e.kind == beginEffect {
		f.callHook(hook.HostBegin, address, f.bytesOf(e, call))
		return
	}
	site := f.here(f.nameOf(address), abi.FlagIf(e.kind == endEffect, abi.CheckHeap))
	switch e.kind {
	case readEffect:
		f.callHook(hook.HostRead, site, address, f.bytesOf(e, call))
	case writeEffect:
		f.callHook(hook.HostWrite, site, address, f.bytesOf(e, call))
	case endEffect:
		f.callHook(hook.HostEnd, site, address, f.bytesOf(e, call))
	case lendEffect:
		f.callHook(hook.HostLend, site, address)
	case sendEffect:
		peer := "0"
		if len(e.values) > 2 {
			peer = f.long(valueAt(call, e.values[2]))
		}
		count, datatype := f.long(valueAt(call, e.values[0])), f.long(valueAt(call, e.values[1]))
		f.callHook(hook.HostSend, site, address, count, datatype, peer)
	}
}

// wholeObject is the size that stands for that of a string or a heap block.
const wholeObject = "-1"

// bytesOf multiplies the values of an effect. A negative one, such as the result of a failed read, counts as 0.
func (f *function) bytesOf(e effect, call *text.Instruction) string {
	if len(e.values) == 0 {
		return wholeObject
	}
	total := "1"
	for _, index := range e.values {
		factor := f.long(valueAt(call, index))
		isNegative := f.compute("icmp slt i64 %s, 0", factor)
		factor = f.compute("select i1 %s, i64 0, i64 %s", isNegative, factor)
		total = f.compute("mul i64 %s, %s", total, factor)
	}
	return total
}

func (f *function) readPrintedStrings(format text.Operand, arguments []text.Operand) {
	constant := f.strings[text.GlobalName(format.Value)]
	if constant == nil {
		return
	}
	for _, index := range printedStrings(constant.Bytes()) {
		if index < len(arguments) && f.mayBeMapped(arguments[index]) {
			address := arguments[index].Value
			f.callHook(hook.HostRead, f.here(f.nameOf(address), 0), address, wholeObject)
		}
	}
}
