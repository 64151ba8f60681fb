package driver

import (
	"strings"

	"accgo/internal/clang"
	"accgo/internal/cmdline"
	"accgo/internal/target"
)

// The sizes of x86-64's vector registers, in bytes.
const (
	sseBytes  = 16
	avx2Bytes = 32
)

// These are the target features, as clang turns them off, that the code for each extension relies on.
var (
	withoutAVX512 = []string{
		"-avx512f", "-avx512vl", "-avx512bw", "-avx512dq", "-avx512cd", "-evex512", "-fma", "-f16c",
	}
	withoutAVX2 = []string{"-avx2", "-avx", "-xsave", "-sse4.2", "-sse4.1", "-ssse3", "-sse3"}
)

// vectors returns the SIMD unit that the command line allows regions to use.
func (u *unit) vectors() target.Vectors {
	if !u.vectorizes() {
		return target.Vectors{}
	}
	settings := u.preprocessed.settings
	vectors := target.VectorsFor(u.macros)
	vectors.InexactMath = settings.Has("-ffast-math") || u.line.Fast
	vectors.NoBudget = u.line.NoCodeBudget
	if library, _ := settings.Joined("-fveclib="); library == "none" {
		vectors.Libmvec = 0
	}
	switch width, _ := settings.Joined("-mprefer-vector-width="); width {
	case "128":
		vectors.Bytes = min(vectors.Bytes, sseBytes)
		vectors.MayFind = 0
	case "256":
		vectors.Bytes = min(vectors.Bytes, avx2Bytes)
		vectors.MayFind = min(vectors.MayFind, avx2Bytes)
	}
	if _, isForbidden := settings.Last(withoutAVX512...); isForbidden {
		vectors.MayFind = min(vectors.MayFind, avx2Bytes)
	}
	if _, isForbidden := settings.Last(withoutAVX2...); isForbidden {
		vectors.MayFind = 0
	}
	return vectors
}

// vectorizes reports whether the loops of regions may be vectorised at all.
func (u *unit) vectorizes() bool {
	level, _ := u.preprocessed.settings.Joined("-O")
	flags := clang.Settings(u.line.Flags(cmdline.BackendStep))
	choice, _ := flags.Last("-fvectorize", "-ftree-vectorize", "-fno-vectorize", "-fno-tree-vectorize")
	return u.optimizesRegions() && level != "z" && !u.line.Sanitize && !strings.HasPrefix(choice, "-fno-")
}
