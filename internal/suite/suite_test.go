package suite

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// fakeCompiler makes a shell script of a source's lines that are not comments.
const fakeCompiler = `#!/bin/sh
grep -q unbuildable "$4" && { echo cannot build >&2; exit 1; }
{ echo '#!/bin/sh'; echo "FLAGS='$*'"; grep -v '^//' "$4"; } > "$3"
chmod +x "$3"
`

func TestRunAll(t *testing.T) {
	dir := t.TempDir()
	for name, text := range map[string]string{
		"cc":          fakeCompiler,
		"broken.c":    "unbuildable",
		"device.c":    `test "$ACC_DEVICE_TYPE" = sim || { echo wrong device; exit 3; }`,
		"differs.c":   "// devices: sim\n// env: X=1\n// env: X=2\necho $X",
		"fails.c":     "// devices: sim\n// fails: not present\necho is not present >&2; exit 1",
		"fails_not.c": "// devices: sim\n// fails: not present\nexit 0",
		"flags.c": "// devices: sim\n// flags: -O1\n// also: -g\n// with: part.c\n" +
			"// prints: part.c -lm -O1\necho $FLAGS",
		"part.c": "unbuildable",
		"reference.c": "// devices: sim\n// reference: -other\n" +
			"echo same; case $FLAGS in *-other) echo a;; *) echo b;; esac",
		"sub/silent.c": "// devices: multicore\n// prints: ok\n",
	} {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o777); err != nil {
			t.Fatal(err)
		}
	}
	programs, err := Find(dir)
	if err != nil {
		t.Fatal(err)
	}
	config := Config{
		Compiler: filepath.Join(dir, "cc"),
		Flags:    []string{"-lm"},
		Devices:  []string{"sim", "multicore"},
		Timeout:  time.Minute,
	}
	results := config.RunAll(t.Context(), programs, 2)

	var report strings.Builder
	if Report(&report, results) {
		t.Error("Report says that everything passed")
	}
	const want = `broken on sim: build failed: exit status 1 | cannot build
broken on multicore: build failed: exit status 1 | cannot build
device on multicore: run failed: exit status 3 | wrong device
differs on sim: run failed: with X=2: output differs from the first run at line 1 | got: 2 | want: 1
fails_not on sim: run failed: exit status 0, want 1
reference on sim: run failed: output differs from the reference build at line 2 | got: b | want: a
sub/silent on multicore: run failed: standard output lacks "ok"
sim: 4 of 8 passed
multicore: 0 of 3 passed
`
	if report.String() != want {
		t.Errorf("report is\n%s\nwant\n%s", &report, want)
	}
	if table := Table(results); !strings.Contains(table, "flags -g\tsim\tpassed\t\n") {
		t.Errorf("table lacks the variant:\n%s", table)
	}
}
