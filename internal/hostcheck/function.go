package hostcheck

import (
	"slices"
	"strings"

	"accgo/internal/abi/hook"
	"accgo/internal/abi/rt"
	"accgo/internal/llvm/text"
)

// function is the state of one definition.
type function struct {
	*instrumenter
	name string
	// results gives the instruction that computes each value.
	results map[string]*text.Instruction
	// escapes has the values that are used other than as the address of a load or store. A variable that is not
	// among them cannot be mapped.
	escapes map[string]bool
	// blocks has each block by its label, and entries counts the jumps to it.
	blocks  map[string]*text.Block
	entries map[string]int
	// variables is the allocas so far that escape, and that last until the function returns.
	variables []*text.Instruction
	// current is the instruction being instrumented, and loopLine its entry in loopLines.
	current  *text.Instruction
	loopLine int
}

func (m *instrumenter) instrument(definition *text.Function) error {
	blocks, err := definition.ReadBody()
	if err != nil {
		return err
	}
	f := &function{
		instrumenter: m,
		name:         m.functionName(definition),
		blocks:       map[string]*text.Block{},
		entries:      map[string]int{},
		results:      map[string]*text.Instruction{},
		escapes:      map[string]bool{},
	}
	var body []*text.Instruction
	for _, block := range blocks {
		body, f.blocks[block.Label] = append(body, block.Instructions...), block
	}
	for _, in := range body {
		if in.Result != "" {
			f.results[in.Result] = in
		}
		for _, operand := range slices.Concat(in.Operands, in.Targets) {
			if operand.Type == "label" && in.Opcode != text.Phi {
				f.entries[text.LocalName(operand.Value)]++
			}
		}
		for _, operand := range escapingOperands(in) {
			f.escapes[operand.Value] = true
		}
	}
	for i, loopLine := range m.loopLines(blocks) {
		f.current, f.loopLine = body[i], loopLine
		// Nothing may come between a musttail call and its ret.
		if i == 0 || !isMustTail(body[i-1]) {
			f.instruction(body[i])
		}
	}
	return nil
}

func escapingOperands(in *text.Instruction) []text.Operand {
	switch {
	case in.Opcode == text.Store:
		return in.Operands[:1]
	case in.Opcode == text.Load || strings.HasPrefix(in.Callee, "@llvm.lifetime."):
		return nil
	case len(in.Bundles) > 0:
		return slices.Concat(in.Operands, in.Bundles)
	}
	return in.Operands
}

func (f *function) instruction(in *text.Instruction) {
	switch in.Opcode {
	case text.Load:
		f.access(hook.HostRead, in.Operands[0], in.Type)
	case text.Store:
		f.access(hook.HostWrite, in.Operands[1], in.Operands[0].Type)
	case text.AtomicRMW, text.CmpXchg:
		f.access(hook.HostRead, in.Operands[0], in.Operands[1].Type)
		f.access(hook.HostWrite, in.Operands[0], in.Operands[1].Type)
	case text.Alloca:
		f.alloca(in)
	case text.Call, text.Invoke:
		f.call(in)
	case text.Ret, "resume":
		f.endVariables()
	}
	f.placeCode(in.Start)
}

// placeCode inserts at an offset the instructions that have been written.
func (f *function) placeCode(offset int) {
	if code := f.takeCode(); code != "" {
		f.module.Insert(offset, code)
	}
}

// after puts what write writes after the current instruction. All other new code goes before it.
func (f *function) after(write func()) {
	f.placeCode(f.current.Start)
	write()
	f.placeCode(f.offsetAfter(f.current))
}

// offsetAfter returns where code runs just after an instruction and at no other time, or 0 if there is no such place.
func (f *function) offsetAfter(in *text.Instruction) int {
	switch {
	case isMustTail(in):
		return 0
	case in.Opcode != text.Invoke:
		return in.End
	}
	label := text.LocalName(in.Targets[0].Value)
	if first := f.blocks[label].Instructions[0]; f.entries[label] == 1 && first.Opcode != text.Phi {
		return first.Start
	}
	return 0
}

func (f *function) currentPlace() place { return f.locate(f.current.Attachments.Get("dbg")) }

// here returns the site of the current instruction. variable may be empty.
func (f *function) here(variable string, flags int64) string {
	return f.siteAddress(site{f.currentPlace(), variable, f.name, flags, f.loopLine})
}

func (f *function) access(check *rt.Function, address text.Operand, typ string) {
	if f.mayBeMapped(address) && hasConstantSize(typ) {
		f.callHook(check, f.here(f.nameOf(address.Value), 0), address.Value, sizeOf(typ))
	}
}

// mayBeMapped is false of a pointer to a constant string or to a variable that does not escape, and of one into
// another address space.
func (f *function) mayBeMapped(pointer text.Operand) bool {
	isString := f.strings[text.GlobalName(pointer.Value)] != nil
	isPrivate := f.opcodeOf(pointer.Value) == text.Alloca && !f.escapes[pointer.Value]
	return pointer.Type == "ptr" && pointer.Value != "null" && !isString && !isPrivate
}

// opcodeOf returns the opcode that computes a value, or "".
func (f *function) opcodeOf(value string) text.Opcode {
	if in := f.results[value]; in != nil {
		return in.Opcode
	}
	return ""
}

func (f *function) alloca(in *text.Instruction) {
	if !f.escapes[in.Result] || !hasConstantSize(in.Type) {
		return
	}
	f.after(func() { f.beginVariable(in) })
	if !hasCount(in) {
		f.variables = append(f.variables, in)
	}
}

// hasCount reports whether an alloca is of a variable-length array.
func hasCount(alloca *text.Instruction) bool { return len(alloca.Operands) > 0 }

func (f *function) beginVariable(alloca *text.Instruction) {
	size := sizeOf(alloca.Type)
	if hasCount(alloca) {
		size = f.compute("mul i64 %s, %s", f.long(alloca.Operands[0]), size)
	}
	f.callHook(hook.HostBegin, alloca.Result, size)
}

func (f *function) endVariables() {
	// Those of main may stay mapped until the program ends.
	if f.name == "main" {
		return
	}
	for _, variable := range f.variables {
		f.callHook(hook.HostEnd, f.here("", 0), variable.Result, sizeOf(variable.Type))
	}
}

// nameOf returns the variable that an address is in, or the pointer variable that it was loaded from, or "".
func (f *function) nameOf(address string) string {
	// Unreachable code may compute a value from itself.
	for steps := 0; f.opcodeOf(address) == text.GetElementPtr && steps < len(f.results); steps++ {
		address = f.results[address].Operands[0].Value
	}
	if f.opcodeOf(address) == text.Load {
		address = f.results[address].Operands[0].Value
	}
	if f.opcodeOf(address) == text.Alloca {
		return sourceName(text.LocalName(address))
	}
	if symbol := text.GlobalName(address); text.IsMangled(symbol) {
		return text.SourceName(symbol)
	}
	return sourceName(text.GlobalName(address))
}

// sourceName returns the user's name for a variable of clang's, or "" if it seems to have none. Clang writes x.addr
// for the parameter x, and f.x for the static variable x of the function f.
func sourceName(name string) string {
	name = strings.TrimSuffix(name, ".addr")
	if function, variable, isStatic := strings.Cut(name, "."); isStatic && !text.NeedsQuotes(function) {
		name = variable
	}
	if text.NeedsQuotes(name) || strings.Contains(name, ".") {
		return ""
	}
	return name
}
