package test

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"accgo/internal/suite"
)

// message is a diagnostic that the compiler gave, or the part of one that a test expects.
type message struct {
	line     int
	severity string
	text     string
}

func (got message) satisfies(want message) bool {
	return got.line == want.line && got.severity == want.severity && strings.Contains(got.text, want.text)
}

func TestErrors(t *testing.T) {
	t.Parallel()
	files, err := suite.Find("errors")
	if err != nil {
		t.Fatal(err)
	}
	for _, file := range files {
		t.Run(file.Name, func(t *testing.T) {
			t.Parallel()
			needFrontEnd(t, file)
			checkDiagnostics(t, file)
		})
	}
}

func checkDiagnostics(t *testing.T, file *suite.Program) {
	wanted := expectations(t, file.Path)
	object := filepath.Join(t.TempDir(), "test.o")
	cmd := exec.CommandContext(t.Context(), compiler, append([]string{"-c", file.Path, "-o", object}, file.Flags...)...)
	output, _ := cmd.CombinedOutput()
	given := diagnostics(file.Path, string(output))

	for _, want := range wanted {
		if !slices.ContainsFunc(given, func(got message) bool { return got.satisfies(want) }) {
			t.Errorf("%s:%d: no %s that says %q", file.Path, want.line, want.severity, want.text)
		}
	}
	for _, got := range given {
		marked := slices.ContainsFunc(wanted, func(want message) bool {
			return want.line == got.line && want.severity == "error"
		})
		if got.severity == "error" && !marked {
			t.Errorf("%s:%d: unexpected error: %s", file.Path, got.line, got.text)
		}
	}
	wantStatus := 0
	if slices.ContainsFunc(wanted, func(want message) bool { return want.severity == "error" }) {
		wantStatus = 1
		if _, err := os.Stat(object); !errors.Is(err, fs.ErrNotExist) {
			t.Error("an object was written in spite of errors")
		}
	}
	if status := cmd.ProcessState.ExitCode(); status != wantStatus {
		t.Errorf("exit status %d, want %d", status, wantStatus)
	}
	if t.Failed() && (len(given) == 0 || testing.Verbose()) {
		t.Logf("output:\n%s", output)
	}
}

var marker = regexp.MustCompile(`(?://|!) (ERROR|WARNING)(?: "([^"]*)")?`)

func expectations(t *testing.T, path string) []message {
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	var wanted []message
	for i, line := range strings.Split(string(text), "\n") {
		for _, match := range marker.FindAllStringSubmatch(line, -1) {
			wanted = append(wanted, message{i + 1, strings.ToLower(match[1]), match[2]})
		}
	}
	if len(wanted) == 0 {
		t.Fatal("the file expects nothing")
	}
	return wanted
}

func diagnostics(path, output string) []message {
	heading := regexp.MustCompile(`(?m)^` + regexp.QuoteMeta(path) + `:(\d+):\d+: (error|warning): (.*)$`)
	var given []message
	for _, match := range heading.FindAllStringSubmatch(output, -1) {
		line, _ := strconv.Atoi(match[1])
		given = append(given, message{line, match[2], match[3]})
	}
	return given
}
