package driver

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"
	"strings"

	"accgo/internal/clang"
	"accgo/internal/cmdline"
	"accgo/internal/diag"
	"accgo/internal/pptext"
)

// checkResult is what clang says of the source as the user wrote it. These are the only diagnostics
// of C that users see, since preprocessed text draws warnings that its source does not.
type checkResult struct {
	stderr string
	// messages is stderr without the warnings that a name is unused, where a directive uses it.
	messages []clang.Message
	failed   bool
}

// unusedWarnings lists the warnings that are wrong if a directive uses the name, which clang cannot see.
var unusedWarnings = []struct{ before, after, name string }{
	{"unused variable", "", "unused-variable"},
	{"unused parameter", "", "unused-parameter"},
	{"unused function", "", "unused-function"},
	{"unused type alias", "", "unused-local-typedef"},
	{"private field", " is not used", "unused-private-field"},
	{"lambda capture", " is not used", "unused-lambda-capture"},
	{"unused typedef", "", "unused-local-typedef"},
	{"variable", " set but not used", "unused-but-set-variable"},
	{"parameter", " set but not used", "unused-but-set-parameter"},
	{"variable", " is not needed", "unneeded-internal-declaration"},
	{"function", " is not needed", "unneeded-internal-declaration"},
}

// readUnused returns the warning and the identifier of a message about something unused.
func readUnused(m clang.Message) (warning, identifier string) {
	before, rest, _ := strings.Cut(m.Summary, " '")
	identifier, after, _ := strings.Cut(rest, "'")
	for _, w := range unusedWarnings {
		if before == w.before && strings.HasPrefix(after, w.after) {
			return w.name, identifier
		}
	}
	return "", ""
}

func isError(m clang.Message) bool { return m.Severity == diag.Error }

// check diagnoses the C of the unit. An error stops some of clang's analysis, so where -Werror has made
// one of a wrong warning, it checks again with that kind left a warning, and promotes the right ones.
func (u *unit) check(ctx context.Context) error {
	used := u.directiveNames()
	var demoted []string
	for {
		messages, err := u.runCheck(ctx, demoted)
		more := wrongErrors(messages, used, demoted)
		if len(more) == 0 {
			return u.settleCheck(messages, err, used, demoted)
		}
		demoted = append(demoted, more...)
	}
}

// wrongErrors lists the warnings, other than those demoted, that gave an error about a name which a directive uses.
func wrongErrors(messages []clang.Message, used map[string]bool, demoted []string) []string {
	var warnings []string
	for _, m := range messages {
		warning, identifier := readUnused(m)
		isNew := !slices.Contains(demoted, warning) && !slices.Contains(warnings, warning)
		if used[identifier] && isError(m) && isNew {
			warnings = append(warnings, warning)
		}
	}
	return warnings
}

// settleCheck records the result of the last run of the check. It drops the messages about names that directives
// use, and makes errors again of the other demoted warnings.
func (u *unit) settleCheck(messages []clang.Message, err error, used map[string]bool, demoted []string) error {
	var kept []clang.Message
	for _, m := range messages {
		warning, identifier := readUnused(m)
		if used[identifier] {
			continue
		}
		if m.Severity == diag.Warning && slices.Contains(demoted, warning) {
			m = m.AsError()
			err = cmp.Or(err, error(errReported))
		}
		kept = append(kept, m)
	}
	// A pragma in the source can hold a warning at the level of an error.
	if errors.Is(err, errReported) && len(kept) < len(messages) && !slices.ContainsFunc(kept, isError) {
		err = nil
	}
	u.checked.messages = kept
	u.checked.failed = err != nil
	return err
}

// runCheck runs clang -fsyntax-only, which also writes the file of -MD.
func (u *unit) runCheck(ctx context.Context, demoted []string) ([]clang.Message, error) {
	// Clang takes a macro that only a directive uses for unused, and does not name it in the message.
	arguments := []string{
		"-fsyntax-only", "-Wno-source-uses-openacc", "-Wno-unused-macros", "-x", u.input.Language, u.input.Path,
	}
	for _, warning := range demoted {
		arguments = append(arguments, "-Wno-error="+warning)
	}
	if len(u.preprocessed.misplacedRestricts) > 0 {
		for _, keyword := range pptext.RestrictSpellings {
			arguments = append(arguments, "-D"+keyword+"=")
		}
	}
	var stderr strings.Builder
	err := u.runStep(ctx, cmdline.CheckStep, clang.Command{Arguments: arguments, Stdout: io.Discard, Stderr: &stderr})
	u.checked.stderr = stderr.String()
	return clang.SplitMessages(u.checked.stderr), err
}

// directiveNames returns the words of the unit's directives. They are wanted even if translation fails.
func (u *unit) directiveNames() map[string]bool {
	names := map[string]bool{}
	for _, pragma := range slices.Concat(u.preprocessed.pragmas, u.expandedPragmas) {
		if pragma.IsDirective() {
			for _, name := range pragma.Identifiers() {
				names[name] = true
			}
		}
	}
	return names
}

// printDiagnostics prints clang's messages, then accgo's, and one line of totals.
func (u *unit) printDiagnostics(printer diag.Printer) {
	counts := map[diag.Severity]int{}
	for _, m := range u.checked.messages {
		io.WriteString(printer.Out, m.Text)
		if m.IsCounted {
			counts[m.Severity]++
		}
	}
	for _, d := range u.diagnostics {
		if d.Severity == diag.Remark && u.line.Remarks == cmdline.JSONRemarks {
			printer.PrintJSON(d)
		} else if !u.checked.failed || !d.AboutC {
			printer.Print(d)
			counts[d.Severity]++
		}
	}
	printer.PrintTotals(counts[diag.Warning], counts[diag.Error])
}
