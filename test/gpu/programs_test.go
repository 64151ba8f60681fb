package gpu

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"accgo/internal/suite"
)

// TestPrograms runs each behaviour test that is for a GPU on the interpreter, and has NVIDIA's tools take its PTX.
func TestPrograms(t *testing.T) {
	t.Parallel()
	programs, err := suite.Find("../programs")
	if err != nil {
		t.Fatal(err)
	}
	for _, p := range programs {
		for _, variant := range p.GPUBuilds() {
			t.Run(p.Name+strings.Join(variant, ""), func(t *testing.T) {
				t.Parallel()
				checkProgram(t, p, variant)
			})
		}
	}
}

func checkProgram(t *testing.T, p *suite.Program, variant []string) {
	config := suite.Config{
		Compiler: compiler(),
		Flags:    append([]string{"-I.."}, suite.GPUFlags...),
		Devices:  []string{"nvidia"},
		Timeout:  5 * time.Minute,
	}
	if slices.Contains(p.GPUNeeds(variant), suite.UnifiedMemory) {
		config.Environment = []string{"STANDIN_PAGEABLE=1"}
	}
	folder := t.TempDir()
	if err := config.Build(t.Context(), p, variant, folder); err != nil {
		t.Fatal(err)
	}
	if err := config.RunOn(t.Context(), p, "nvidia", folder); err != nil {
		t.Error(err)
	}
	assemble(t, filepath.Join(folder, suite.ExecutableName))
}

// embeddedPTX matches an image, which is a C string in the executable.
var embeddedPTX = regexp.MustCompile(`(?m)^\.version \d[^\x00]*`)

// assemble gives ptxas each image of an executable, and nvlink those that need no other. When images call each other,
// the link adds one that has them all.
func assemble(t *testing.T, executable string) {
	contents, err := os.ReadFile(executable)
	if err != nil {
		t.Fatal(err)
	}
	images := embeddedPTX.FindAll(contents, -1)
	if len(images) == 0 && bytes.Contains(contents, []byte(".entry ")) {
		t.Fatal("the executable's PTX was not found")
	}
	for i, image := range images {
		code := fmt.Sprintf("%s%d.ptx", executable, i)
		if err := os.WriteFile(code, image, 0o666); err != nil {
			t.Fatal(err)
		}
		must(t, cudaTool("ptxas"), "-arch=sm_80", "-O0", "-c", code, "-o", code+".cubin")
		if !importedRoutine.Match(image) {
			must(t, cudaTool("nvlink"), "-arch=sm_80", code+".cubin", "-o", code+".linked")
		}
	}
}

// importedRoutine matches the declaration of a routine that another object defines.
var importedRoutine = regexp.MustCompile(`(?m)^\.extern .*\$accgo1`)
