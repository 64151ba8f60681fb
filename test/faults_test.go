package test

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"accgo/internal/suite"
)

// outcome is a finished command.
type outcome struct {
	stdout, stderr string
	status         int
}

func execute(t *testing.T, env []string, name string, args ...string) outcome {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	var stdout, stderr bytes.Buffer
	command := exec.CommandContext(ctx, name, args...)
	command.Env, command.Stdout, command.Stderr = append(os.Environ(), env...), &stdout, &stderr
	if err := command.Run(); command.ProcessState == nil || ctx.Err() != nil {
		t.Fatalf("%s: %v\n%s", name, err, &stderr)
	}
	return outcome{stdout.String(), stderr.String(), command.ProcessState.ExitCode()}
}

// build compiles a program, and returns its path.
func build(t *testing.T, arguments ...string) string {
	t.Helper()
	program := filepath.Join(t.TempDir(), "program")
	if run := execute(t, nil, compiler, append(arguments, "-lm", "-o", program)...); run.status != 0 {
		t.Fatalf("building with %q:\n%s", arguments, run.stderr)
	}
	return program
}

var (
	faultReport = regexp.MustCompile(`(?m)^accgo: (\S+:\d+): error: .* \[([a-z-]+)\]\n(?:  .*\n)*  fix: .*\n`)
	faultMark   = regexp.MustCompile(`(?://|!) (?:FAULT ([a-z-]+)|NOTE)(.*)`)
	sameCause   = regexp.MustCompile(`(?m)^accgo: (\S+):\d+: note: the cause of this '.*' also shows at (.*)`)
	quotedText  = regexp.MustCompile(`"([^"]*)"`)
)

// TestFaults runs the programs whose faults are marked. README.md describes the marks.
func TestFaults(t *testing.T) {
	t.Parallel()
	programs, err := suite.Find("faults")
	if err != nil {
		t.Fatal(err)
	}
	for _, p := range programs {
		for _, variant := range append(p.Builds(), []string{"-O0", "-g"}) {
			t.Run(p.Name+strings.Join(variant, ""), func(t *testing.T) {
				t.Parallel()
				needFrontEnd(t, p)
				sources := append([]string{p.Path}, p.Companions...)
				program := build(t, slices.Concat([]string{"-fsanitize=acc", "-O2"}, sources, p.Flags, variant)...)
				run := execute(t, nil, program)
				if again := execute(t, nil, program); again != run {
					t.Errorf("a second run differs:\n%s", again.stderr)
				}
				count := checkMarks(t, sources, run.stderr)
				if run.status != min(count, 1) {
					t.Errorf("exit status %d with %d faults", run.status, count)
				}
				if total := fmt.Sprintf("found %d fault", count); count > 0 && !strings.Contains(run.stderr, total) {
					t.Errorf("the total is not %d", count)
				}
				checkSharedCauses(t, sources, run.stderr)
				if t.Failed() {
					t.Log("\n" + run.stderr)
				}
			})
		}
	}
}

// checkMarks compares the reports with the marks in the sources, and returns the number of faults marked.
func checkMarks(t *testing.T, sources []string, stderr string) (count int) {
	reports := faultReport.FindAllStringSubmatch(stderr, -1)
	for _, source := range sources {
		for i, line := range readLines(t, source) {
			mark, place := faultMark.FindStringSubmatch(line), fmt.Sprintf("%s:%d", source, i+1)
			if mark == nil {
				continue
			}
			note := regexp.MustCompile(`(?m)^  ` + regexp.QuoteMeta(place) + `: note: .*`)
			found := strings.Join(note.FindAllString(stderr, -1), "\n")
			if kind := mark[1]; kind != "" {
				count, found = count+1, ""
				at := slices.IndexFunc(reports, func(r []string) bool { return r[1] == place && r[2] == kind })
				if at >= 0 {
					found = reports[at][0]
					reports = slices.Delete(reports, at, at+1)
				}
			}
			if found == "" {
				t.Errorf("%s: nothing for %s", place, mark[0])
				continue
			}
			for _, quoted := range quotedText.FindAllStringSubmatch(mark[2], -1) {
				if !strings.Contains(found, quoted[1]) {
					t.Errorf("%s: the report lacks %s", place, quoted[0])
				}
			}
		}
	}
	for _, report := range reports {
		t.Errorf("%s: unexpected %s", report[1], report[2])
	}
	return count
}

// checkSharedCauses requires that the lines which are said to share a cause with a report are those marked SAME.
func checkSharedCauses(t *testing.T, sources []string, stderr string) {
	var got, want []string
	for _, note := range sameCause.FindAllStringSubmatch(stderr, -1) {
		got = append(got, strings.Split(strings.ReplaceAll(note[2], "line ", note[1]+":"), ", ")...)
	}
	for _, source := range sources {
		for i, line := range readLines(t, source) {
			if strings.Contains(line, "// SAME") {
				want = append(want, fmt.Sprintf("%s:%d", source, i+1))
			}
		}
	}
	slices.Sort(got)
	slices.Sort(want)
	if !slices.Equal(got, want) {
		t.Errorf("these share a cause with a report: %v; want %v", got, want)
	}
}

func readLines(t *testing.T, path string) []string {
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return strings.Split(string(text), "\n")
}

// faultyOnPurpose has the behaviour tests that prove the runtime's ways by doing what the checker reports.
var faultyOnPurpose = map[string]string{
	"async/overlap":             "holds up a queue until the host goes on, which the checker's queues do not wait for",
	"compute/automatic":         "relies on the reductions and barriers that accgo adds to a parallel construct",
	"fortran/sections":          "reads stale data to show what a section copies",
	"idioms/capture":            "reads stale data to show that there are two copies",
	"idioms/fresh_managed":      "measures the memory in use, and the checker touches all that is managed",
	"library/devices":           "reads stale data to show which device has a copy",
	"library/memory":            "reads stale data to show what a routine copies",
	"optimiser/extremes":        "relies on the reductions that accgo adds to a parallel construct",
	"optimiser/gang_arrays":     "relies on the serial results that accgo gives where gangs would race",
	"optimiser/gang_memory":     "relies on the serial results that accgo gives where gangs would race",
	"optimiser/implicit_copies": "relies on the reductions that accgo adds to a parallel construct",
	"optimiser/last_values":     "relies on the serial results that accgo gives where gangs would race",
	"routines/files":            "reads stale data to show that routines use the device's copy",
	"transfers/clauses":         "reads stale and unwritten data to show what a clause copies",
	"transfers/counters":        "overwrites newer data to show what an update copies",
	"transfers/declare":         "reads stale data to show that there are two copies",
	"transfers/implicit":        "reads stale data to show what is copied with no clause",
}

// TestNoFalseReports runs the behaviour tests under the checker.
func TestNoFalseReports(t *testing.T) {
	t.Parallel()
	programs, err := suite.Find("programs")
	if err != nil {
		t.Fatal(err)
	}
	config := suite.Config{
		Compiler: compiler,
		Machine:  chosenMachine(),
		Flags:    strings.Fields("-fsanitize=acc -O0 -I. -pthread -lm"),
		Devices:  []string{"sim"},
		Timeout:  2 * time.Minute,
	}
	for _, p := range programs {
		runsOnSim := len(p.Devices) == 0 || slices.Contains(p.Devices, "sim")
		if faultyOnPurpose[p.Name] != "" || strings.HasPrefix(p.Name, "stops/") || !runsOnSim {
			continue
		}
		t.Run(p.Name, func(t *testing.T) {
			t.Parallel()
			p.Flags = append(p.Flags, libraryFlags(t, config.Machine, p, nil)...)
			needFrontEnd(t, p)
			p.Reference, p.Environments = nil, p.Environments[:min(len(p.Environments), 1)]
			reportResults(t, config.Run(t.Context(), p, nil))
		})
	}
}
