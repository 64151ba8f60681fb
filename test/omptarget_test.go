package test

import (
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"accgo/internal/suite"
)

var (
	firstMapSeed = flag.Int("maps.seed", 1, "the seed of the first sequence of random data directives")
	mapSeedCount = flag.Int("maps.sequences", 500, "how many sequences of random data directives to play")
)

// offloadTarget returns the triple of LLVM's offload device for this processor, or skips the test.
func offloadTarget(t *testing.T) string {
	ask := func(option string) string { return strings.TrimSpace(run(t, exec.Command(compiler, option))) }
	version, _ := strconv.Atoi(strings.Split(ask("-dumpversion"), ".")[0])
	if version < 22 || runtime.GOARCH != "amd64" {
		t.Skip("these tests need clang 22 on x86-64")
	}
	_, err := os.Stat(filepath.Join(ask("-print-resource-dir"), "../../libomptarget.so"))
	need(t, err == nil, "libomptarget")
	return ask("-dumpmachine")
}

// TestDataOnOMPTarget runs the programs about data, and the one that mixes in OpenMP.
func TestDataOnOMPTarget(t *testing.T) {
	t.Parallel()
	offload := []string{"-fopenmp", "-fopenmp-targets=" + offloadTarget(t)}
	config := suite.Config{
		Compiler: compiler,
		Flags:    strings.Fields("-O2 -Wall -Wextra -Werror -I. -pthread -lm"),
		Devices:  []string{"omptarget"},
		Timeout:  2 * time.Minute,
	}
	paths := []string{"programs/data", "programs/transfers", "programs/stops/data.c", "omptarget/shared.c"}
	for _, path := range paths {
		programs, err := suite.Find(path)
		if err != nil {
			t.Fatal(err)
		}
		for _, p := range programs {
			builds := [][]string{nil}
			if strings.HasPrefix(path, "omptarget") {
				p.Flags, builds = append(p.Flags, offload...), p.Builds()
			}
			for _, variant := range builds {
				t.Run(p.Path+strings.Join(variant, ""), func(t *testing.T) {
					t.Parallel()
					reportResults(t, config.Run(t.Context(), p, variant))
				})
			}
		}
	}
}

// TestRandomMaps has libomptarget's reference counting and accgo's own check each other.
func TestRandomMaps(t *testing.T) {
	t.Parallel()
	program := filepath.Join(t.TempDir(), "random_maps")
	run(t, exec.Command(compiler, "-acc=sim,omptarget", "-fopenmp", "-fopenmp-targets="+offloadTarget(t),
		"omptarget/random_maps.c", "-o", program))
	play := func(device string, more ...string) []string {
		seeds := []string{strconv.Itoa(*firstMapSeed), strconv.Itoa(*firstMapSeed + *mapSeedCount - 1)}
		command := exec.Command(program, append(seeds, more...)...)
		command.Env = append(os.Environ(), "ACC_DEVICE_TYPE="+device)
		return strings.Split(run(t, command)+"(end)", "\n")
	}
	want := play("sim")
	if !slices.ContainsFunc(want, func(line string) bool { return strings.Contains(line, "/") }) {
		t.Fatal("nothing was ever present")
	}
	for name, got := range map[string][]string{
		"omptarget":             play("omptarget"),
		"omptarget with OpenMP": play("omptarget", "mixed"),
	} {
		seed := ""
		for i, line := range want {
			if strings.HasPrefix(line, "seed") {
				seed = line
			}
			if got[i] != line {
				t.Fatalf("%s, after\n%s\nsim has\n%s\nbut %s has\n%s", seed, want[i-1], line, name, got[i])
			}
		}
	}
}

// TestOMPTargetScripts checks what libomptarget itself reports, and the ways to build and to fail.
func TestOMPTargetScripts(t *testing.T) {
	t.Parallel()
	target := offloadTarget(t)
	examples, err := filepath.Abs("../examples")
	if err != nil {
		t.Fatal(err)
	}
	cache, _ := os.UserCacheDir()
	testscript.Run(t, testscript.Params{
		Dir:                 "omptarget",
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			env.Setenv("CC", compiler)
			env.Setenv("EXAMPLES", examples)
			env.Setenv("OFFLOAD", "-fopenmp-targets="+target)
			env.Setenv("XDG_CACHE_HOME", cache)
			env.Setenv("ACCGO_CLANG", os.Getenv("ACCGO_CLANG"))
			return nil
		},
	})
}
