package source

import (
	"fmt"
	"slices"

	"accgo/internal/diag"
)

// Positioner is the part of a File that a Reporter needs.
type Positioner interface{ Position(Pos) diag.Position }

// LoopNamer is a Positioner whose language has statements that stand for loops. Each such loop has a place of its own.
type LoopNamer interface {
	// Purpose says what the loop at a place is for. It is empty for one that the user wrote.
	Purpose(Pos) string
	// IsQuiet says that no remark is to speak of a place.
	IsQuiet(Pos) bool
}

// Reporter collects the diagnostics of a file.
type Reporter struct {
	Positioner
	List diag.List
	// WantsRemarks says that remarks are kept.
	WantsRemarks bool

	wasRepeated bool
}

// Topic is what a remark is about. -Minfo=json shows it.
type Topic string

const (
	RegionTopic Topic = "region"
	DataTopic   Topic = "data"
	LoopTopic   Topic = "loop"
	VectorTopic Topic = "vector"
	CacheTopic  Topic = "cache"
)

// Note is text about another place, which goes with a remark.
type Note struct {
	At   Pos
	Text string
}

// IsImpliedLoop reports whether the loop at a place is not the user's, and so can be given no directive.
func (r *Reporter) IsImpliedLoop(at Pos) bool { return r.withPurpose(at, "") != "" }

// withPurpose starts a remark with what its loop is for, since one statement may have several.
func (r *Reporter) withPurpose(at Pos, message string) string {
	if namer, isNamer := r.Positioner.(LoopNamer); isNamer && namer.Purpose(at) != "" {
		return namer.Purpose(at) + ": " + message
	}
	return message
}

// Remark records a decision for -Minfo.
func (r *Reporter) Remark(at Pos, topic Topic, message string, notes ...Note) {
	if namer, isNamer := r.Positioner.(LoopNamer); !r.WantsRemarks || at == 0 || isNamer && namer.IsQuiet(at) {
		return
	}
	message = r.withPurpose(at, message)
	d := diag.Diagnostic{Severity: diag.Remark, Position: r.Position(at), Topic: string(topic), Message: message}
	// There are too many remarks for each to quote its line.
	d.Position.Text = ""
	for _, note := range notes {
		// Two accesses may be one, or come from one macro.
		(*diag.List)(&d.Notes).Add(diag.Diagnostic{Position: r.Position(note.At), Message: note.Text})
	}
	r.List.Add(d)
}

// Withdraw removes a remark that a later one is to replace, and reports whether it had been made.
func (r *Reporter) Withdraw(at Pos, message string) bool {
	if !r.WantsRemarks || at == 0 {
		return false
	}
	position, before := r.Position(at), len(r.List)
	position.Text, message = "", r.withPurpose(at, message)
	r.List = slices.DeleteFunc(r.List, func(d diag.Diagnostic) bool {
		return d.Severity == diag.Remark && d.Position == position && d.Message == message
	})
	return len(r.List) < before
}

// Errorf reports an error.
func (r *Reporter) Errorf(at Pos, format string, args ...any) {
	r.List.Add(diag.Errorf(r.Position(at), format, args...))
}

// Warnf reports a warning that can be switched off by its name.
func (r *Reporter) Warnf(at Pos, name, format string, args ...any) {
	before := len(r.List)
	message := fmt.Sprintf(format, args...)
	r.List.Add(diag.Diagnostic{Severity: diag.Warning, Position: r.Position(at), Name: name, Message: message})
	r.wasRepeated = len(r.List) == before
}

// Notef adds a note to the warning just reported, unless that was a repetition.
func (r *Reporter) Notef(at Pos, format string, args ...any) {
	if r.wasRepeated {
		return
	}
	last := &r.List[len(r.List)-1]
	last.Notes = append(last.Notes, diag.Diagnostic{Position: r.Position(at), Message: fmt.Sprintf(format, args...)})
}
