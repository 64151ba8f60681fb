// Package ptx knows what clang needs to turn the GPU's LLVM IR into PTX: the library that kernels call,
// the options, and the records through which a link finds each object's IR.
package ptx

import "embed"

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
