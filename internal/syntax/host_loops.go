package syntax

import (
	"cmp"
	"slices"
	"sync"

	"accgo/internal/token"
)

// hostLoops finds the loops of host code that repeat a directive, for the profiler's advice.
type hostLoops struct {
	file   *token.File
	bodies []*functionBody
}

type functionBody struct {
	token.Range
	name string
	// loops and call give the results of loopsIn and findCall, which are computed on first use.
	loops func() []token.Range
	call  func() token.Pos
}

func newHostLoops(file *token.File) *hostLoops {
	h := &hostLoops{file: file}
	name := ""
	for p := file.Code.Start; p < file.Code.End; p = file.Skip(p) {
		if file.Is(p, "(") {
			name = file.Text(p - 1)
		} else if file.Is(p, "{") && file.Is(p-1, ")") {
			body := &functionBody{Range: file.Inside(p), name: name}
			body.loops = sync.OnceValue(func() []token.Range { return loopsIn(file, body.Range) })
			body.call = sync.OnceValue(func() token.Pos { return h.findCall(body) })
			h.bodies = append(h.bodies, body)
		}
	}
	return h
}

func (h *hostLoops) bodyAt(at token.Pos) *functionBody {
	compareEnd := func(body *functionBody, at token.Pos) int { return cmp.Compare(body.End, at) }
	index, _ := slices.BinarySearchFunc(h.bodies, at, compareEnd)
	if index == len(h.bodies) || !h.bodies[index].Contains(at) {
		return nil
	}
	return h.bodies[index]
}

// loopsIn returns the loop statements of a function's body, in order of their starts.
func loopsIn(file *token.File, body token.Range) []token.Range {
	var loops []token.Range
	endsDo := map[token.Pos]bool{}
	for p := body.Start; p < body.End; p++ {
		if !file.Is(p, "for", "while", "do") {
			continue
		}
		end := StatementEnd(file, token.Range{Start: p, End: body.End})
		if file.Is(p, "while") && endsDo[end] {
			continue // This is the condition of a do, and no loop of its own.
		}
		if file.Is(p, "do") {
			endsDo[end] = true
			if file.Is(end-3, "0") && file.Is(end-4, "(") {
				continue // A macro's "do ... while (0);" runs once.
			}
		}
		loops = append(loops, token.Range{Start: p, End: end})
	}
	return loops
}

// loopStartsAround returns the starts of the loops around a token of the body, innermost first.
func (body *functionBody) loopStartsAround(at token.Pos) (starts []token.Pos) {
	for _, loop := range slices.Backward(body.loops()) {
		if loop.Contains(at) {
			starts = append(starts, loop.Start)
		}
	}
	return starts
}

// findCall returns the first call of a function that is in a loop, or else the first call, or else 0. It looks
// only in the other functions of the same source file.
func (h *hostLoops) findCall(callee *functionBody) token.Pos {
	var first token.Pos
	calleeFile, _ := h.file.Locate(callee.Start)
	for _, body := range h.bodies {
		if file, _ := h.file.Locate(body.Start); file != calleeFile || body == callee {
			continue
		}
		for p := body.Start; p < body.End; p++ {
			if h.file.Text(p) != callee.name || !h.file.Is(p+1, "(") {
				continue
			}
			if len(body.loopStartsAround(p)) > 0 {
				return p
			}
			first = cmp.Or(first, p)
		}
	}
	return first
}

// loopsAround returns the lines of the innermost and outermost loops around a directive in its
// function, or else around the nearest call that leads to it from the same file. They may be 0.
func (h *hostLoops) loopsAround(at token.Pos) (inner, outer int) {
	const mostCallers = 4
	for range mostCallers {
		body := h.bodyAt(at)
		if body == nil {
			break
		}
		if starts := body.loopStartsAround(at); len(starts) > 0 {
			_, inner = h.file.Locate(starts[0])
			_, outer = h.file.Locate(starts[len(starts)-1])
			break
		}
		at = body.call()
	}
	return inner, outer
}

// Source is a C file as the middle of the compiler sees it.
type Source struct {
	*token.File
	loops func() *hostLoops
}

// NewSource wraps a file. Its loops are looked for when they are first asked about.
func NewSource(file *token.File) Source {
	return Source{file, sync.OnceValue(func() *hostLoops { return newHostLoops(file) })}
}

// LoopsAround implements source.File.
func (s Source) LoopsAround(directive token.Pos) (inner, outer int) {
	return s.loops().loopsAround(directive)
}
