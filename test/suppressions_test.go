package test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// suppressible has a race at line 6 in a routine, a stale read at line 16 and another at 17, and a leak at line 18.
const suppressible = `#include <stdlib.h>
#pragma acc routine vector
static void spread(int *row) {
#pragma acc loop vector
  for (int j = 0; j < 4; j++)
    row[j / 2] = j + 1;
}
static void launch(int *a) {
#pragma acc parallel num_gangs(1) present(a[0:4])
  spread(a);
}
int main(void) {
  int *a = calloc(4, sizeof *a);
#pragma acc enter data copyin(a[0:4])
  launch(a);
  volatile int sum = a[0];
  sum += a[1];
  free(a);
}
`

func writeFile(t *testing.T, name, content string) string {
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestSuppressions(t *testing.T) {
	t.Parallel()
	program := build(t, "-fsanitize=acc", "-O0", writeFile(t, "solver.c", suppressible))
	runWith := func(path string) outcome { return execute(t, []string{"ACCGO_SUPPRESSIONS=" + path}, program) }

	for _, c := range []struct{ file, lines string }{
		{"", "6 16 18"},
		{"race", "16 18"},
		{"stale-*\nfreed-while-mapped\n", "6"},
		{"*", ""},
		{"* solver.c", ""},
		{"* ./solver.c", ""},
		{"* */s?lver.[ch]", ""},
		{"* olver.c\n* solver.c:5\nrace main\n", "6 16 18"},
		{"* solver.c:6", "16 18"},
		{"* solver.c:16", "6 17 18"},
		{"* *.c:16-18", "6"},
		{"* main", "6"},
		{"race spr*", "16 18"},
		{"race launch", "16 18"},
		{"\ufeffrace \t\r\n\r\n# known\r\n  stale-host\tmain  # harmless\r\n", "18"},
	} {
		run := runWith(writeFile(t, "known", c.file))
		var lines []string
		for _, report := range faultReport.FindAllStringSubmatch(run.stderr, -1) {
			lines = append(lines, report[1][strings.LastIndex(report[1], ":")+1:])
		}
		want := strings.Fields(c.lines)
		if !slices.Equal(lines, want) || run.status != min(len(want), 1) || len(want) == 0 && run.stderr != "" {
			t.Errorf("%q: want reports at %v, but got status %d and\n%s", c.file, want, run.status, run.stderr)
		}
	}

	for _, c := range []struct{ path, message string }{
		{writeFile(t, "known", "race\nraec\n"), "known:2: error: 'raec' is not a kind"},
		{writeFile(t, "known", "solver.c:6"), "known:1: error: 'solver.c:6' is not a kind"},
		{writeFile(t, "known", "race solver.c:six"), "known:1: error: 'six' is not a line"},
		{writeFile(t, "known", "race solver.c:9-6"), "known:1: error: '9-6' is not a line"},
		{writeFile(t, "known", "race :6"), "known:1: error: ':6' has no file"},
		{writeFile(t, "known", "race a.c b.c"), "known:1: error: 'b.c' follows the place"},
		{writeFile(t, "known", "\xff\xfer\x00"), "known:1: error: this file of suppressions is not text"},
		{filepath.Join(t.TempDir(), "absent"), "absent', which cannot be read: No such file"},
		{t.TempDir(), "which cannot be read: Is a directory"},
	} {
		if run := runWith(c.path); run.status != 1 || !strings.Contains(run.stderr, c.message) {
			t.Errorf("want %q, but got status %d and\n%s", c.message, run.status, run.stderr)
		}
	}
}

// The runtime's own errors in library routines have no line, but for the one that the checker knows.
func TestCheckedRoutineErrorHasItsLine(t *testing.T) {
	t.Parallel()
	source := writeFile(t, "between.c", `#include <openacc.h>
int main(void) {
  int absent[2] = {0};
  acc_memcpy_d2d(absent, absent, sizeof absent, 1, 0);
}
`)
	run := execute(t, nil, build(t, "-fsanitize=acc", "-O0", source))
	if run.status != 1 || !strings.Contains(run.stderr, "between.c:4: acc_memcpy_d2d: error:") {
		t.Errorf("status %d and\n%s", run.status, run.stderr)
	}
}
