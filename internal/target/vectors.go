package target

import "strconv"

// Vectors describes the SIMD unit that code is built for.
type Vectors struct {
	// Bytes is the size of a register, or 0 where loops are not to be vectorised.
	Bytes     int64
	Registers int
	// Libmvec is the minor version of the glibc 2 whose vector math may be called, or 0.
	Libmvec int
	// MayAddAVX2 says that the processor may turn out to have AVX2, which the command line does not promise.
	MayAddAVX2 bool
}

// VectorsFor reads the macros that a file was preprocessed with.
func VectorsFor(macros map[string]string) (v Vectors) {
	switch {
	case macros["__ARM_NEON"] != "":
		return Vectors{Bytes: 16, Registers: 32}
	case macros["__AVX512VL__"] != "":
		v = Vectors{Bytes: 64, Registers: 32}
	case macros["__AVX2__"] != "":
		v = Vectors{Bytes: 32, Registers: 16}
	case macros["__SSE2__"] != "":
		v = Vectors{Bytes: 16, Registers: 16, MayAddAVX2: true}
	}
	if macros["__GLIBC__"] == "2" && macros["__UCLIBC__"] == "" {
		v.Libmvec, _ = strconv.Atoi(macros["__GLIBC_MINOR__"])
	}
	return v
}

// WithAVX2 returns the unit of the second version that MayAddAVX2 allows.
func (v Vectors) WithAVX2() Vectors { return Vectors{Bytes: 32, Registers: 16, Libmvec: v.Libmvec} }
