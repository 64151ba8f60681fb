package token

import (
	"fmt"

	"accgo/internal/diag"
	"accgo/internal/spell"
)

// Reporter collects the diagnostics of a file by token.
type Reporter struct {
	File *File
	List diag.List
	// WantsRemarks says that remarks are kept.
	WantsRemarks bool

	wasRepeated bool
}

// Note is text about a token that goes with a remark.
type Note struct {
	At   Pos
	Text string
}

// Remark records a decision for -Minfo. Its topic is "region", "data", "loop" or "vector".
func (r *Reporter) Remark(at Pos, topic, message string, notes ...Note) {
	if !r.WantsRemarks || at == 0 {
		return
	}
	d := diag.Diagnostic{Severity: diag.Remark, Position: r.File.Position(at), Topic: topic, Message: message}
	// There are too many remarks for each to quote its line.
	d.Position.Text = ""
	for _, note := range notes {
		d.Notes = append(d.Notes, diag.Diagnostic{Position: r.File.Position(note.At), Message: note.Text})
	}
	r.List.Add(d)
}

// Errorf reports an error at a token.
func (r *Reporter) Errorf(at Pos, format string, args ...any) {
	r.List.Add(diag.Errorf(r.File.Position(at), format, args...))
}

// Warnf reports a warning that can be switched off by its name.
func (r *Reporter) Warnf(at Pos, name, format string, args ...any) {
	before := len(r.List)
	r.List.Add(diag.Diagnostic{Severity: diag.Warning, Position: r.File.Position(at), Name: name, Message: fmt.Sprintf(format, args...)})
	r.wasRepeated = len(r.List) == before
}

// Notef adds a note to the warning just reported, unless that was a repetition.
func (r *Reporter) Notef(at Pos, format string, args ...any) {
	note, last := diag.Diagnostic{Position: r.File.Position(at), Message: fmt.Sprintf(format, args...)}, &r.List[len(r.List)-1]
	if !r.wasRepeated {
		last.Notes = append(last.Notes, note)
	}
}

// Conflictf reports an error at a token, with a note at the earlier token that it clashes with.
func (r *Reporter) Conflictf(at, earlier Pos, format string, args ...any) {
	d := diag.Errorf(r.File.Position(at), format, args...)
	d.Notes = []diag.Diagnostic{{Position: r.File.Position(earlier), Message: fmt.Sprintf("'%s' is here", r.File.Text(earlier))}}
	r.List.Add(d)
}

// Unknown makes the error for a word that is not among the known ones, suggesting the nearest.
func (r *Reporter) Unknown(at Pos, what string, known []string) diag.Diagnostic {
	word := r.File.Text(at)
	d := diag.Errorf(r.File.Position(at), "%s '%s'", what, word)
	if d.Fix = spell.Nearest(word, known); d.Fix != "" {
		d.Message += fmt.Sprintf("; did you mean '%s'?", d.Fix)
	}
	return d
}
