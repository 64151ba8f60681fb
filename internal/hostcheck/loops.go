package hostcheck

import (
	"slices"
	"strings"

	"accgo/internal/llvm/text"
)

// loopLines gives, for each instruction of some blocks, the line of the outermost loop around it that cannot reach a
// directive, or 0. If the instruction needs an update directive, that belongs before this loop: within it, the update
// of each iteration would undo the writes of the last.
func (m *instrumenter) loopLines(blocks []*text.Block) (lines []int) {
	// starts has the index in lines of each block's first instruction, and lastCall that of the latest call that
	// may reach a directive.
	starts := map[string]int{}
	lastCall := -1
	for _, block := range blocks {
		starts[block.Label] = len(lines)
		for _, in := range block.Instructions {
			if m.mayReachDirective(in) {
				lastCall = len(lines)
			}
			// Clang lays a loop out in one piece, so an outer loop ends last, and overwrites the inner ones.
			if header, line := m.backEdge(in); line != 0 {
				if first, isBehind := starts[header]; isBehind && first > lastCall {
					copy(lines[first:], slices.Repeat([]int{line}, len(lines)-first))
				}
			}
			lines = append(lines, 0)
		}
	}
	return lines
}

// backEdge returns the label of a loop's header and the loop's line, if an instruction is the branch that repeats it.
func (m *instrumenter) backEdge(in *text.Instruction) (header string, line int) {
	loop := in.Attachments.Get("llvm.loop")
	target := slices.IndexFunc(in.Operands, func(operand text.Operand) bool { return operand.Type == "label" })
	if in.Opcode != text.Br || loop == "" || target < 0 {
		return "", 0
	}
	// The elements of a loop's node are itself, and then the location of its start.
	return text.LocalName(in.Operands[target].Value), m.locate(m.module.Node(loop).At(1)).line
}

// mayReachDirective reports whether an instruction calls code of the program.
func (m *instrumenter) mayReachDirective(in *text.Instruction) bool {
	if !isCall(in) || in.Callee == "" {
		return false
	}
	name := text.GlobalName(in.Callee)
	switch {
	case m.definitions[name] != nil:
		return true
	case strings.HasPrefix(name, intrinsicPrefix) || effectsOf(name) != nil:
		return false
	}
	// An external function that takes only floating-point values is taken for one of the math library.
	return len(in.Operands) == 0 || slices.ContainsFunc(in.Operands, func(argument text.Operand) bool {
		return argument.Type != "float" && argument.Type != "double"
	})
}
