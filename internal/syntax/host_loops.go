package syntax

import (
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
	// loops is in order of their starts. It is nil until it is needed.
	loops []token.Range
	// caller is the first call of the function in a loop, or else the first call; or 0.
	caller     token.Pos
	isSearched bool
}

func newHostLoops(file *token.File) *hostLoops {
	h, name := &hostLoops{file: file}, ""
	for p := file.Code.Start; p < file.Code.End; p = file.Skip(p) {
		if file.Is(p, "(") {
			name = file.Text(p - 1)
		} else if file.Is(p, "{") && file.Is(p-1, ")") {
			h.bodies = append(h.bodies, &functionBody{Range: file.Inside(p), name: name})
		}
	}
	return h
}

func (h *hostLoops) bodyAt(at token.Pos) *functionBody {
	index, _ := slices.BinarySearchFunc(h.bodies, at, func(body *functionBody, at token.Pos) int { return int(body.End - at) })
	if index == len(h.bodies) || !h.bodies[index].Contains(at) {
		return nil
	}
	return h.bodies[index]
}

func (h *hostLoops) statementEnd(r token.Range) token.Pos {
	from := func(start token.Pos) token.Range { return token.Range{Start: start, End: r.End} }
	switch p := r.Start; {
	case r.Empty():
		return r.End
	case h.file.Kind(p) == token.Directive:
		return h.statementEnd(from(p + 1))
	case h.file.Is(p, "{"):
		return h.file.Skip(p)
	case h.file.Is(p, "do"):
		return h.statementEnd(from(p + 1))
	case h.file.Is(p, "for", "while", "switch", "if"):
		end := h.statementEnd(from(h.file.Skip(p + 1)))
		if h.file.Is(p, "if") && h.file.Is(end, "else") {
			return h.statementEnd(from(end + 1))
		}
		return end
	}
	return min(h.file.Find(r, ";")+1, r.End)
}

// within returns the starts of the loops around a token in its own function, innermost first.
func (h *hostLoops) within(body *functionBody, at token.Pos) (starts []token.Pos) {
	if body.loops == nil {
		body.loops = []token.Range{}
		for p := body.Start; p < body.End; p++ {
			if h.file.Is(p, "for", "while", "do") {
				loop := token.Range{Start: p, End: h.statementEnd(token.Range{Start: p, End: body.End})}
				// A macro's do ... while (0) runs once.
				if !h.file.Is(p, "do") || !h.file.Is(loop.End+2, "0") {
					body.loops = append(body.loops, loop)
				}
			}
		}
	}
	for _, loop := range slices.Backward(body.loops) {
		if loop.Contains(at) {
			starts = append(starts, loop.Start)
		}
	}
	return starts
}

func (h *hostLoops) callerOf(callee *functionBody) token.Pos {
	if callee.isSearched {
		return callee.caller
	}
	callee.isSearched = true
	file, _ := h.file.Locate(callee.Start)
	for _, body := range h.bodies {
		if other, _ := h.file.Locate(body.Start); other != file || body == callee {
			continue
		}
		for p := body.Start; p < body.End; p++ {
			if h.file.Text(p) != callee.name || !h.file.Is(p+1, "(") {
				continue
			}
			if isRepeated := len(h.within(body, p)) > 0; isRepeated || callee.caller == 0 {
				if callee.caller = p; isRepeated {
					return p
				}
			}
		}
	}
	return callee.caller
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
		if starts := h.within(body, at); len(starts) > 0 {
			_, inner = h.file.Locate(starts[0])
			_, outer = h.file.Locate(starts[len(starts)-1])
			break
		}
		at = h.callerOf(body)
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

// LoopsAround is that of source.File.
func (s Source) LoopsAround(directive token.Pos) (inner, outer int) {
	return s.loops().loopsAround(directive)
}
