// Package ptx knows what clang needs to turn the GPU's LLVM IR into PTX: the library that kernels call,
// the options, and the records through which a link finds each object's IR.
package ptx

import (
	"cmp"
	"embed"
	"regexp"
	"sync"
)

// Library is the source of the functions that kernels call. Its main file is LibrarySource.
//
//go:embed library
var Library embed.FS

const LibrarySource = "library/library.c"

// Prefixes of the library's symbols. A function with AddressPrefix takes the addresses of its result and arguments.
const (
	Prefix        = "accgo_"
	AddressPrefix = "accgo_at_"
)

// needsMath has each symbol of the library, and whether it calls a math library.
var needsMath = sync.OnceValue(func() map[string]bool {
	symbols := map[string]bool{}
	for _, symbol := range definedIn(LibrarySource) {
		symbols[symbol] = false
	}
	// The tables define each function for double and for float.
	for _, symbol := range definedIn("library/arithmetic.def") {
		symbols[symbol], symbols[symbol+"f"] = false, false
	}
	for _, symbol := range definedIn("library/math.def") {
		symbols[symbol], symbols[symbol+"f"] = true, true
	}
	return symbols
})

// definedIn lists the symbols that a file of the library defines, directly or by one of its macros.
func definedIn(file string) []string {
	definition := regexp.MustCompile(`(?m)^\w.*?\b` + Prefix + `(\w+)[()]` +
		`|\b(?:UNARY|BINARY)\((\w+)\)` +
		`|^FORWARD\(\w+, (\w+)`)
	text, _ := Library.ReadFile(file)
	var symbols []string
	for _, match := range definition.FindAllStringSubmatch(string(text), -1) {
		symbols = append(symbols, Prefix+cmp.Or(match[1:]...))
	}
	return symbols
}

// Provides reports whether the library has a symbol, and whether that needs a math library.
func Provides(symbol string) (exists, isMath bool) {
	isMath, exists = needsMath()[symbol]
	return exists, isMath
}
