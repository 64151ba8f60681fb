// Package standin builds the stand-in for NVIDIA's driver, which runs PTX on an interpreter.
package standin

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"accgo/internal/clang"
)

// Tools says where the stand-in is, and what it was built with.
type Tools struct {
	// Root is the repository's folder, and Folder the one with libcuda.so.1.
	Root, Folder string
	// CUDA is the folder of NVIDIA's toolkit.
	CUDA  string
	Clang string
}

// Build installs NVIDIA's toolkit if it is missing, and leaves the stand-in in a folder.
func Build(folder string) (tools Tools, err error) {
	tools.Folder = folder
	tools.Root, err = output("go", "list", "-m", "-f", "{{.Dir}}", "accgo")
	if err != nil {
		return tools, err
	}
	tools.Clang, err = clang.Find(os.Getenv("ACCGO_CLANG"))
	if err != nil {
		return tools, err
	}
	tools.CUDA, err = output(filepath.Join(tools.Root, "scripts/conda-tool"), "nvcc")
	if err != nil {
		return tools, err
	}
	driver, _ := filepath.Glob(filepath.Join(tools.Root, "test/gpu/driver/*.c"))
	interpreter, _ := filepath.Glob(filepath.Join(tools.Root, "test/gpu/ptx/*.c"))
	headers, _ := filepath.Glob(filepath.Join(tools.CUDA, "targets/*/include"))
	options := strings.Fields("-O2 -Wall -Werror -shared -fPIC -fno-semantic-interposition -Wl,-Bsymbolic -lm")
	options = append(options, "-isystem", strings.Join(headers, ""), "-o", filepath.Join(folder, "libcuda.so.1"))
	_, err = output(tools.Clang, slices.Concat(driver, interpreter, options)...)
	return tools, err
}

// Use makes the commands that this process starts build with libdevice, and run on the stand-in.
func (t Tools) Use() {
	os.Setenv("CUDA_HOME", t.CUDA)
	os.Unsetenv("ACCGO_GPU_MATH")
	os.Setenv("LD_LIBRARY_PATH", strings.TrimSuffix(t.Folder+":"+os.Getenv("LD_LIBRARY_PATH"), ":"))
}

func output(program string, arguments ...string) (string, error) {
	command := exec.Command(program, arguments...)
	command.Stderr = os.Stderr
	text, err := command.Output()
	if err != nil {
		return "", fmt.Errorf("building the stand-in driver: %s: %w", command, err)
	}
	return strings.TrimSpace(string(text)), nil
}
