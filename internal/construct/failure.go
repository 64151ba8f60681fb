package construct

import (
	"accgo/internal/diag"
	"accgo/internal/source"
)

// Failure is the value of a panic that abandons the clause or the statement being lowered.
// Whoever catches it decides whether it is an error: a loop may run in order instead, or a routine on the host.
type Failure struct {
	Diagnostic diag.Diagnostic
	// At is 0 if an error has been reported already.
	At source.Pos
}

// IsReported reports whether nothing is left to say about the failure.
func (f *Failure) IsReported() bool { return f.At == 0 }

// Try runs work and returns how it failed, or nil.
func Try(work func()) (failed *Failure) {
	defer func() {
		thrown := recover()
		failed, _ = thrown.(*Failure)
		if thrown != nil && failed == nil {
			panic(thrown)
		}
	}()
	work()
	return nil
}

// Failf abandons work that cannot be lowered.
func (u *Unit) Failf(at source.Pos, format string, args ...any) {
	panic(&Failure{diag.Errorf(u.report.Position(at), format, args...), at})
}

// Rejectf reports a misuse of OpenACC, which no fallback can mend, and abandons the work.
func (u *Unit) Rejectf(at source.Pos, format string, args ...any) {
	u.report.Errorf(at, format, args...)
	abandon()
}

func abandon() { panic(&Failure{}) }
