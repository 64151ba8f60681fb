package diag

import (
	"fmt"
	"runtime/debug"
)

// Crash is a panic of the compiler, with what it was working on.
type Crash struct {
	// Stage is such as "lowering" or "the pass 'schedule'".
	Stage    string
	Position Position
	Cause    any
	Stack    []byte
}

// NewCrash describes a panic that has just been recovered. One that is a Crash already is kept.
func NewCrash(cause any, stage string, at Position) *Crash {
	if crash, ok := cause.(*Crash); ok {
		return crash
	}
	return &Crash{Stage: stage, Position: at, Cause: cause, Stack: debug.Stack()}
}

func (c *Crash) Error() string {
	return fmt.Sprintf("internal compiler error at %s, in %s: %v\n%s", location(c.Position), c.Stage, c.Cause, c.Stack)
}
