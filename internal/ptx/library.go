// Package ptx knows what clang needs to turn the GPU's LLVM IR into PTX: the library that kernels call,
// the options, and the records through which a link finds each object's IR.
package ptx

import (
	"embed"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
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
	definition := regexp.MustCompile(`(?m)^\w.*?\b` + Prefix + `(\w+)[()]|\b(?:UNARY|BINARY)\((\w+)\)|^FORWARD\(\w+, (\w+)`)
	for file, suffixes := range map[string][]string{LibrarySource: {""}, "library/arithmetic.def": {"", "f"}, "library/math.def": {"", "f"}} {
		text, _ := Library.ReadFile(file)
		for _, match := range definition.FindAllStringSubmatch(string(text), -1) {
			for _, suffix := range suffixes {
				symbols[Prefix+strings.Join(match[1:], "")+suffix] = file == "library/math.def"
			}
		}
	}
	return symbols
})

// Provides reports whether the library has a symbol, and whether that needs a math library.
func Provides(symbol string) (exists, isMath bool) {
	isMath, exists = needsMath()[symbol]
	return exists, isMath
}

// MathAdvice says how to get a math library.
const MathAdvice = "set CUDA_HOME to a CUDA toolkit, or use clang 22 with libclc ('apt-get install libclc-22' on Debian)"

// oldestForLibclc is the first clang whose libclc has all of the math.
const oldestForLibclc = 22

// FindMath returns the bitcode of libdevice, or else of libclc, or nothing. ACCGO_GPU_MATH overrides the search.
func FindMath(clangVersion int) string {
	if path := os.Getenv("ACCGO_GPU_MATH"); path == "none" {
		return ""
	} else if path != "" {
		return path
	}
	homes := []string{os.Getenv("CUDA_HOME"), os.Getenv("CUDA_PATH")}
	if nvcc, err := exec.LookPath("nvcc"); err == nil {
		if nvcc, err = filepath.EvalSymlinks(nvcc); err == nil {
			homes = append(homes, filepath.Dir(filepath.Dir(nvcc)))
		}
	}
	var paths []string
	for _, home := range append(homes, "/usr/local/cuda", "/opt/cuda", "/usr/lib/cuda") {
		if home != "" {
			paths = append(paths, filepath.Join(home, "nvvm/libdevice/libdevice.10.bc"))
		}
	}
	if clangVersion >= oldestForLibclc {
		paths = append(paths, "/usr/lib/clc/nvptx64--.bc", "/usr/lib64/clc/nvptx64--.bc", "/usr/share/clc/nvptx64--.bc")
	}
	for _, path := range paths {
		if _, err := os.Stat(path); err == nil {
			return path
		}
	}
	return ""
}

// MathMacro returns the option that tells the library's source which math it is linked with.
func MathMacro(math string) string {
	switch {
	case math == "":
		return "-DNO_MATH"
	case strings.HasPrefix(filepath.Base(math), "libdevice"):
		return "-DLIBDEVICE"
	}
	return "-DLIBCLC"
}
