package fortran

import (
	"regexp"

	"accgo/internal/ir"
)

var nameOfFIR = regexp.MustCompile(`(!DIFile\(filename: |source_filename = )"[^"]*\.fir"`)

// WithSourceName gives the LLVM IR that flang made of a temporary file the name of the user's.
func WithSourceName(module []byte, name string) []byte {
	return nameOfFIR.ReplaceAllFunc(module, func(match []byte) []byte {
		return []byte(string(nameOfFIR.FindSubmatch(match)[1]) + ir.Quote(name))
	})
}
