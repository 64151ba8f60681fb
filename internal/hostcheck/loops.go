package hostcheck

import (
	"regexp"
	"slices"
	"strings"
)

var (
	backEdge  = regexp.MustCompile(`label %("[^"]*"|[-\w.$]+).*!llvm\.loop (!\d+)`)
	loopStart = regexp.MustCompile(`^distinct !\{!\d+, (!\d+)`)
)

// loopLines gives, for each instruction, the line of the outermost loop around it that cannot reach a
// directive, or 0. An update that the instruction lacks belongs before that loop: within it, each
// iteration would undo the writes of the last.
func (in *instrumenter) loopLines(body []instruction) []int {
	lines, labels := make([]int, len(body)), map[string]int{}
	lastCall := -1
	for i, current := range body {
		if label, _, isLabel := strings.Cut(current.text, ":"); isLabel && current.opcode == "" {
			labels[label] = i
		} else if in.mayReachDirective(current) {
			lastCall = i
		} else if current.opcode == "br" {
			edge := backEdge.FindStringSubmatch(current.text)
			if edge == nil {
				continue
			}
			// Clang lays a loop out in one piece, so an outer loop ends after those within it.
			first, isBehind := labels[edge[1]]
			if start := loopStart.FindStringSubmatch(in.nodes[edge[2]]); isBehind && first > lastCall && start != nil {
				copy(lines[first:], slices.Repeat([]int{in.locate(start[1]).line}, i-first))
			}
		}
	}
	return lines
}

// mayReachDirective takes a function of floating-point values alone for a mathematical one.
func (in *instrumenter) mayReachDirective(current instruction) bool {
	if current.opcode != "call" && current.opcode != "invoke" {
		return false
	}
	callee, arguments := current.call()
	name := strings.TrimPrefix(callee, "@")
	_, isDefined := in.hasLines[name]
	if name == "" || strings.HasPrefix(name, "llvm.") || !isDefined && libraryEffects[libraryName(name)] != nil {
		return false
	}
	return isDefined || len(arguments) == 0 || slices.ContainsFunc(arguments, func(argument operand) bool {
		return argument.typ != "float" && argument.typ != "double"
	})
}
