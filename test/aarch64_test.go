package test

import (
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"accgo/internal/suite"
)

var (
	onAArch64        = flag.Bool("aarch64", false, "build the programs for AArch64, and run them under qemu")
	aarch64Libraries = flag.String("aarch64.libraries", "", "the folder that scripts/arm64-libraries prints")
)

// chosenMachine returns the machine that the flags ask for.
func chosenMachine() suite.Machine {
	if *onAArch64 {
		return suite.AArch64
	}
	return suite.Machine{}
}

var needsSanitizer = regexp.MustCompile(`^-fsanitize=(address|thread|function)`)

// libraryFlags returns the options that find a build's libraries for a machine. It skips the test if there are none.
func libraryFlags(t *testing.T, m suite.Machine, p *suite.Program, variant []string) []string {
	flags := slices.Concat(p.Flags, variant)
	switch {
	case !m.IsEmulated():
		return nil
	case slices.ContainsFunc(flags, needsSanitizer.MatchString):
		t.Skip("clang's sanitizers are not emulated")
	case p.Name == "fortran/intrinsics":
		t.Skip("flang's ieee_arithmetic for x86-64 has real(10), and no option puts another in its place")
	case !p.IsFortran() && !slices.Contains(flags, "-fopenmp"):
		return nil
	case *aarch64Libraries == "":
		t.Skip("Fortran and OpenMP need -aarch64.libraries")
	}
	folder := *aarch64Libraries
	return []string{"-resource-dir=" + folder, "-Wl,-rpath," + folder + "/lib/aarch64-unknown-linux-gnu"}
}

func needEmulator(t *testing.T) {
	if runtime.GOARCH == "arm64" {
		t.Skip("the other tests run on AArch64 itself")
	}
	for _, tool := range []string{suite.AArch64.Emulator[0], suite.AArch64.Triple + "-ld"} {
		if _, err := exec.LookPath(tool); err != nil && os.Getenv("CI") != "" {
			t.Fatal(err)
		} else if err != nil {
			t.Skip(err)
		}
	}
}

// TestAArch64 runs, whatever the flags, the programs that depend most on the target.
func TestAArch64(t *testing.T) {
	t.Parallel()
	needEmulator(t)
	for _, path := range strings.Fields(`language/conventions.c language/calls.c language/integers.c
		language/extended_types.c cxx/iterators.cpp`) {
		startProgramOn(t, suite.AArch64, findPrograms(t, "programs/"+path)[0])
	}
	startProgramOn(t, suite.AArch64, findPrograms(t, "programs/cxx/shared_types.cpp")[0], "-O0")
	runRandomLoops(t, suite.AArch64, 1, 2)
}

func TestDoctorOffersNoVectorMathOnAArch64(t *testing.T) {
	t.Parallel()
	needEmulator(t)
	findings := execute(t, nil, compiler, suite.AArch64.Arguments([]string{"--doctor"})...).stdout
	if !strings.Contains(findings, "vector math: not used") {
		t.Error(findings)
	}
}

// TestNEON checks that accgo gives loops their lanes itself, and that they become NEON's instructions.
func TestNEON(t *testing.T) {
	t.Parallel()
	needEmulator(t)
	for _, processor := range []string{"-march=armv8-a", "-tp=grace"} {
		object := filepath.Join(t.TempDir(), "neon.o")
		// With this option the object has no runtime, whose instructions would count too.
		arguments := strings.Fields("--runtime=../runtime -O2 -Minfo -c testdata/aarch64/neon.c " + processor)
		arguments = append(arguments, "-o", object)
		built := execute(t, nil, compiler, suite.AArch64.Arguments(arguments)...)
		if built.status != 0 || strings.Count(built.stderr, "loop vectorised") != 2 {
			t.Fatalf("with %s:\n%s", processor, built.stderr)
		}
		code := run(t, exec.Command(suite.AArch64.Triple+"-objdump", "-d", object))
		for _, instruction := range []string{`fmla\s+v\d+\.2d`, `smax\s+v\d+\.4s`} {
			if !regexp.MustCompile(instruction).MatchString(code) {
				t.Errorf("with %s, nothing matches %s in\n%s", processor, instruction, code)
			}
		}
	}
}
