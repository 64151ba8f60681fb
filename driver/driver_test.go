package driver_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"accgo/driver"
	"accgo/internal/clang"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){
		"accgo-cc":  func() { os.Exit(driver.Main(os.Args[1:])) },
		"accgo-c++": func() { os.Exit(driver.MainAs(os.Args[0], os.Args[1:])) },
		"accgo-fc":  func() { os.Exit(driver.MainAs(os.Args[0], os.Args[1:])) },
	})
}

// TestScripts runs each script in a folder that also has the files of testdata/common.
func TestScripts(t *testing.T) {
	clangPath, err := clang.Find(os.Getenv("ACCGO_CLANG"))
	if err != nil {
		t.Fatal(err)
	}
	examples, err := filepath.Abs("../examples")
	if err != nil {
		t.Fatal(err)
	}
	cache := t.TempDir()
	testscript.Run(t, testscript.Params{
		Dir:                 "testdata/scripts",
		RequireExplicitExec: true,
		Cmds:                map[string]func(*testscript.TestScript, bool, []string){"same": same},
		Setup: func(env *testscript.Env) error {
			env.Setenv("CLANG", clangPath)
			env.Setenv("EXAMPLES", examples)
			env.Setenv("ACCGO_CLANG", clangPath)
			env.Setenv("ACCGO_CACHE", cache)
			env.Setenv("ACCGO_VERIFY", "1")
			env.Setenv("ACCGO_NOTIFY", "1")
			return os.CopyFS(env.WorkDir, os.DirFS("testdata/common"))
		},
	})
}

// same compares two files that are not text, where cmp would print them.
func same(ts *testscript.TestScript, negated bool, paths []string) {
	if len(paths) != 2 {
		ts.Fatalf("usage: same FILE FILE")
	}
	if equal := ts.ReadFile(paths[0]) == ts.ReadFile(paths[1]); equal == negated {
		ts.Fatalf("%s and %s: equal is %v", paths[0], paths[1], equal)
	}
}
