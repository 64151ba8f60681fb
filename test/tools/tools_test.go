// Package tools builds and runs programs with accgo-cc under real build systems and installers.
package tools

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"accgo/internal/clang"
)

// TestScripts runs each script in a folder that has the particles example and its serial answer,
// serial.txt.
func TestScripts(t *testing.T) {
	root, err := filepath.Abs("../..")
	if err != nil {
		t.Fatal(err)
	}
	clangPath, err := clang.Find(os.Getenv("ACCGO_CLANG"))
	if err != nil {
		t.Fatal(err)
	}
	bin, particles := t.TempDir(), filepath.Join(root, "examples/particles")
	output(t, root, "go", "build", "-o", bin, "./cmd/accgo-cc")
	output(t, bin, "ln", "-s", "accgo-cc", "accgo-c++")
	output(t, bin, "ln", "-s", "accgo-cc", "accgo-fc")
	output(t, particles, clangPath, "main.c", "cloud.c", "gravity.c", "-lm", "-o", filepath.Join(bin, "serial"))
	serialAnswer := output(t, bin, "./serial")
	cache, goEnvironment := t.TempDir(), output(t, root, "go", "env", "GOCACHE", "GOMODCACHE", "GOPROXY")

	testscript.Run(t, testscript.Params{
		Dir:                 "testdata/scripts",
		RequireExplicitExec: true,
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"conda-tool": condaTool,
			"particles":  runParticles,
		},
		Condition: condition,
		Setup: func(env *testscript.Env) error {
			for i, name := range []string{"GOCACHE", "GOMODCACHE", "GOPROXY"} {
				env.Setenv(name, strings.Split(goEnvironment, "\n")[i])
			}
			env.Setenv("ROOT", root)
			env.Setenv("HOME", env.WorkDir)
			env.Setenv("PATH", bin+":"+env.Getenv("PATH"))
			env.Setenv("ACCGO_CLANG", clangPath)
			env.Setenv("ACCGO_CACHE", cache)
			env.Setenv("ACCGO_NOTIFY", "1")
			if err := os.WriteFile(filepath.Join(env.WorkDir, "serial.txt"), []byte(serialAnswer), 0o666); err != nil {
				return err
			}
			return os.CopyFS(filepath.Join(env.WorkDir, "particles"), os.DirFS(particles))
		},
	})
}

func output(t *testing.T, folder, program string, arguments ...string) string {
	command := exec.Command(program, arguments...)
	command.Dir, command.Stderr = folder, t.Output()
	text, err := command.Output()
	if err != nil {
		t.Fatalf("%s: %v", command, err)
	}
	return string(text)
}

// runParticles is "particles DEVICE PROGRAM": the example must run its regions there, and give the serial answer.
func runParticles(ts *testscript.TestScript, _ bool, arguments []string) {
	ts.Check(ts.Exec(arguments[1]))
	if ts.ReadFile("stdout") != ts.ReadFile(filepath.Join(ts.Getenv("WORK"), "serial.txt")) {
		ts.Fatalf("the answer is not the serial build's")
	}
	if !strings.Contains(ts.ReadFile("stderr"), " on "+arguments[0]) {
		ts.Fatalf("no region ran on %s", arguments[0])
	}
}

// condition answers [conda]. Bazel and the newest CMake come only that way, and CI must not skip them.
func condition(name string) (bool, error) {
	if name != "conda" {
		return false, fmt.Errorf("unknown condition %q", name)
	}
	_, err := exec.LookPath("micromamba")
	return err == nil || os.Getenv("CI") != "", nil
}

// condaTool is "conda-tool NAME VARIABLE": it sets the variable to the tool's folder.
func condaTool(ts *testscript.TestScript, _ bool, arguments []string) {
	install := exec.Command(filepath.Join(ts.Getenv("ROOT"), "scripts/conda-tool"), arguments[0])
	install.Stderr = ts.Stderr()
	folder, err := install.Output()
	ts.Check(err)
	ts.Setenv(arguments[1], strings.TrimSpace(string(folder)))
}
