package token

import (
	"fmt"

	"accgo/internal/diag"
	"accgo/internal/source"
	"accgo/internal/spell"
)

// Reporter collects the diagnostics of a file, and can quote its tokens in them.
type Reporter struct {
	source.Reporter
	File *File
}

// NewReporter makes a reporter with no diagnostics.
func NewReporter(file *File, wantsRemarks bool) *Reporter {
	return &Reporter{source.Reporter{Positioner: file, WantsRemarks: wantsRemarks}, file}
}

// Conflictf reports an error at a token, with a note at the earlier token that it clashes with.
func (r *Reporter) Conflictf(at, earlier Pos, format string, args ...any) {
	d := diag.Errorf(r.File.Position(at), format, args...)
	note := fmt.Sprintf("'%s' is here", r.File.Text(earlier))
	d.Notes = []diag.Diagnostic{{Position: r.File.Position(earlier), Message: note}}
	r.List.Add(d)
}

// Unknown makes the error for a word that is not among the known ones, suggesting the nearest.
func (r *Reporter) Unknown(at Pos, what string, known []string) diag.Diagnostic {
	word := r.File.Text(at)
	d := diag.Errorf(r.File.Position(at), "%s '%s'", what, word)
	d.Fix = spell.Nearest(word, known)
	if d.Fix != "" {
		d.Message += fmt.Sprintf("; did you mean '%s'?", d.Fix)
	}
	return d
}
