package driver

import (
	"maps"
	"os"
	"slices"

	"accgo/internal/diag"
	"accgo/internal/llvm/text"
	"accgo/internal/ptx"
)

// unusableRoutines reports the routines that some kernel reaches, and that are missing or that no GPU can run. That is
// an error, unless the GPU is optional for every object with such a kernel.
func (b *build) unusableRoutines(records []*ptx.Record, missing []string) (found bool, err error) {
	isRequired := map[string]bool{}
	for _, record := range records {
		for routine, needs := range record.Reached(records) {
			name := text.SourceName(ptx.SourceName(routine))
			message := "the routine '" + name + "' cannot run on the GPU: " + needs.Problem
			if slices.Contains(missing, routine) {
				message = "the routine '" + name + "' has no code for the GPU: " +
					"give its definition the same 'routine' directive, and build that file with -acc=gpu"
			} else if needs.Problem == "" {
				continue
			}
			isRequired[message] = isRequired[message] || !record.IsOptional
		}
	}
	line := *b.line
	line.Diagnostics = nil
	for _, message := range slices.Sorted(maps.Keys(isRequired)) {
		problem := diag.Errorf(diag.Position{}, "%s", message)
		if !isRequired[message] {
			problem.Severity = diag.Warning
			problem.Name = "acc-host-only"
			problem.Message += "; the program will run on the CPU"
		}
		line.Diagnostics.Add(problem)
	}
	return len(isRequired) > 0, printOptionDiagnostics(diag.Printer{Out: os.Stderr, Color: b.color}, &line)
}
