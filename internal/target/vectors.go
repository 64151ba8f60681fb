package target

import (
	"strconv"

	"accgo/internal/ir"
)

// Vectors describes the SIMD unit that code is built for.
type Vectors struct {
	// Bytes is the size of a register, or 0 where loops are not to be vectorised.
	Bytes     int64
	Registers int
	// HasMasks says that any lanes of a load or store can be turned off at little cost.
	HasMasks bool
	// Libmvec is the minor version of the glibc 2 whose vector math may be called, or 0.
	Libmvec int
	// InexactMath allows the functions of it that may miss an exact result.
	InexactMath bool
	// NoBudget lifts the bound on how much vector code a file may have.
	NoBudget bool
	// MayFind is the widest register of an extension that the processor may turn out to have, though the
	// command line does not promise it, or 0. Such a build has no fused multiply-add.
	MayFind int64
}

// Extension is a SIMD unit of x86-64 that a program can test for when it runs.
type Extension struct {
	// Name is as users know it.
	Name string
	ID   ir.Extension
	Vectors
}

// Extensions is narrowest first.
var Extensions = []Extension{
	{"AVX2", ir.AVX2, Vectors{Bytes: 32, Registers: 16}},
	{"AVX-512", ir.AVX512, Vectors{Bytes: 64, Registers: 32, HasMasks: true}},
}

// VectorsFor reads the macros that a file was preprocessed with.
func VectorsFor(macros map[string]string) (v Vectors) {
	has := func(name string) bool { return macros[name] != "" }
	switch {
	case has("__ARM_NEON"):
		return Vectors{Bytes: 16, Registers: 32}
	case has("__AVX512VL__") && has("__AVX512BW__"):
		v = Extensions[1].Vectors
		if has("__EVEX256__") && !has("__EVEX512__") {
			v.Bytes = 32
		}
	case has("__AVX2__"):
		v = Extensions[0].Vectors
	case has("__FMA__") || has("__FMA4__"):
		v = Vectors{Bytes: 16, Registers: 16}
	case has("__SSE2__"):
		v = Vectors{Bytes: 16, Registers: 16, MayFind: 64}
	}
	if macros["__GLIBC__"] == "2" && !has("__UCLIBC__") {
		v.Libmvec, _ = strconv.Atoi(macros["__GLIBC_MINOR__"])
	}
	return v
}
