package ptx

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// MathAdvice says how to get a math library.
const MathAdvice = "set CUDA_HOME to a CUDA toolkit, " +
	"or use clang 22 with libclc ('apt-get install libclc-22' on Debian)"

// oldestForLibclc is the first clang whose libclc has all of the math.
const oldestForLibclc = 22

// FindMath returns the bitcode of libdevice, or else of libclc, or nothing. ACCGO_GPU_MATH overrides the search.
func FindMath(clangVersion int) string {
	if path := os.Getenv("ACCGO_GPU_MATH"); path == "none" {
		return ""
	} else if path != "" {
		return path
	}
	var paths []string
	for _, home := range cudaHomes() {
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

// cudaHomes lists where a CUDA toolkit may be, best first. Some entries may be empty.
func cudaHomes() []string {
	homes := []string{os.Getenv("CUDA_HOME"), os.Getenv("CUDA_PATH")}
	if nvcc, err := exec.LookPath("nvcc"); err == nil {
		if resolved, err := filepath.EvalSymlinks(nvcc); err == nil {
			homes = append(homes, filepath.Dir(filepath.Dir(resolved)))
		}
	}
	return append(homes, "/usr/local/cuda", "/opt/cuda", "/usr/lib/cuda")
}

// IsLibdevice reports whether a result of FindMath is NVIDIA's library.
func IsLibdevice(math string) bool { return strings.HasPrefix(filepath.Base(math), "libdevice") }

// MathMacro returns the option that tells the library's source which math it is linked with.
func MathMacro(math string) string {
	switch {
	case math == "":
		return "-DNO_MATH"
	case IsLibdevice(math):
		return "-DLIBDEVICE"
	}
	return "-DLIBCLC"
}
