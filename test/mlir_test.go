package test

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"accgo/internal/compile"
	"accgo/internal/suite"
)

// need skips a test whose tool is missing. In CI it fails instead.
func need(t *testing.T, isThere bool, tool string) {
	switch {
	case isThere:
	case os.Getenv("CI") != "":
		t.Fatalf("%s is missing", tool)
	default:
		t.Skipf("%s is missing", tool)
	}
}

func needFlang(t *testing.T) {
	_, err := exec.LookPath("flang-22")
	need(t, err == nil, "flang-22")
}

func needFrontEnd(t *testing.T, p *suite.Program) {
	if p.IsFortran() {
		needFlang(t)
	}
}

// run returns the output of a command that must succeed.
func run(t *testing.T, command *exec.Cmd) string {
	t.Helper()
	var stderr bytes.Buffer
	command.Stderr = &stderr
	output, err := command.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s", command, err, &stderr)
	}
	return string(output)
}

// verifiedMLIR returns what -emit-mlir prints, once mlir-opt has accepted it.
func verifiedMLIR(t *testing.T, arguments ...string) string {
	t.Helper()
	module := run(t, exec.Command(compiler, append([]string{"-w", "-I.", "-O2", "-acc=sim"}, arguments...)...))
	verify := exec.Command("mlir-opt-22", "--allow-unregistered-dialect", "-o", os.DevNull)
	verify.Stdin = strings.NewReader(module)
	run(t, verify)
	return module
}

// TestMLIR has mlir-opt verify the IR of every program. It knows all of the acc dialect, and refuses
// any other op of that name. The ops must be in the reference too.
func TestMLIR(t *testing.T) {
	t.Parallel()
	_, err := exec.LookPath("mlir-opt-22")
	need(t, err == nil, "mlir-opt-22")
	reference, err := os.ReadFile(irReference)
	if err != nil {
		t.Fatal(err)
	}
	programs, err := suite.Find("programs")
	if err != nil {
		t.Fatal(err)
	}
	opName := regexp.MustCompile(`(?m)^ *(?:%\d+ = )?"?((?:acc|accgo|cir)\.[\w.]+)`)
	for _, p := range append(programs, &suite.Program{Path: "mlir/every_form.c"}) {
		if p.IsFortran() && len(p.Companions) > 0 {
			// One file would need the modules of another.
			continue
		}
		for _, source := range append(p.Companions, p.Path) {
			t.Run(filepath.ToSlash(source), func(t *testing.T) {
				t.Parallel()
				needFrontEnd(t, p)
				flags := slices.Clip(p.Flags)
				if p.IsFortran() {
					flags = append(flags, "-J", t.TempDir())
				}
				var unknown []string
				text := verifiedMLIR(t, append(flags, "-emit-mlir", source)...)
				for _, match := range opName.FindAllStringSubmatch(text, -1) {
					if !slices.Contains(unknown, match[1]) && !bytes.Contains(reference, []byte("`"+match[1]+"`")) {
						unknown = append(unknown, match[1])
					}
				}
				if len(unknown) > 0 {
					t.Errorf("%s lacks %s", irReference, unknown)
				}
			})
		}
	}
	for _, pass := range compile.PassNames() {
		t.Run("after/"+pass, func(t *testing.T) {
			t.Parallel()
			verifiedMLIR(t, "-emit-mlir="+pass, "mlir/every_form.c")
		})
	}
}
