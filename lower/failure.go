package lower

import (
	"cmp"
	"fmt"

	"accgo/internal/construct"
	"accgo/internal/diag"
	"accgo/internal/syntax"
	"accgo/internal/token"
)

// Lowering gives up on a statement or a clause by a panic with a *construct.Failure, which guard catches.

func (u *unit) failf(at token.Pos, format string, args ...any) {
	u.constructs.Failf(at, format, args...)
}

func (u *unit) unsupported(at token.Pos, what string, args ...any) {
	u.failf(at, "%s is not supported in OpenACC device code", fmt.Sprintf(what, args...))
}

// failUnknown fails at a word that is not among the known ones, and suggests the nearest.
func (u *unit) failUnknown(at token.Pos, what string, known []string) {
	panic(&construct.Failure{Diagnostic: u.Unknown(at, what, known), At: at})
}

// reject reports a misuse of OpenACC, which no fallback to the host can mend, and abandons the work.
func (u *unit) reject(at token.Pos, format string, args ...any) {
	u.constructs.Rejectf(at, format, args...)
}

// guard runs work, so that its failure hides no later error, and reports whether it succeeded. In a routine,
// C that cannot be lowered is no error: the host's function is called instead.
func (f *function) guard(work func()) bool {
	defer func() {
		if cause := recover(); cause != nil {
			panic(diag.NewCrash(cause, "lowering", f.file.Position(f.At)))
		}
	}()
	failed := construct.Try(work)
	switch {
	case failed == nil:
		return true
	case failed.IsReported():
	case f.routine != nil && f.file.Code.Contains(failed.At):
		f.routine.failure = cmp.Or(f.routine.failure, failed)
	default:
		failed.Diagnostic.AboutC = f.file.Code.Contains(failed.At)
		f.List.Add(failed.Diagnostic)
	}
	return false
}

// checkParsed fails if a fragment of C could not be parsed.
func (u *unit) checkParsed(err error) {
	if err == nil {
		return
	}
	switch problem := err.(*syntax.Error); {
	case problem.Limit != "":
		u.failf(problem.At, "%s, which is accgo's limit", problem.Limit)
	case u.file.Code.Contains(problem.At):
		u.unsupported(problem.At, "the syntax near '%s'", u.file.Text(problem.At))
	default:
		u.failf(problem.At, "expected an expression")
	}
}
