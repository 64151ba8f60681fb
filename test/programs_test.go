package test

import (
	"flag"
	"slices"
	"strings"
	"testing"
	"time"

	"accgo/internal/suite"
)

var sanitizeAll = flag.Bool("sanitizers.all", false, "run every behaviour test under the sanitizers")

func TestPrograms(t *testing.T) { runFolder(t, "programs") }
func TestStress(t *testing.T)   { runFolder(t, "stress") }

func runFolder(t *testing.T, folder string) {
	t.Parallel()
	for _, p := range findPrograms(t, folder) {
		for _, variant := range p.Builds() {
			startProgram(t, p, variant...)
		}
	}
}

// TestProgramsAsCXX holds the front end for C++ to the tests of that for C. Without -cxx it takes every fifth.
func TestProgramsAsCXX(t *testing.T) {
	t.Parallel()
	for i, p := range findPrograms(t, "programs") {
		if p.IsCXX() || p.IsFortran() || p.IsOnlyC || !*asCXX && i%5 != 0 {
			continue
		}
		p.Flags = append(p.Flags, cxxFlags...)
		for _, variant := range p.Builds() {
			if variant == nil || *asCXX {
				startProgram(t, p, variant...)
			}
		}
	}
}

// TestSanitizers runs the programs in which threads meet, and those that make the most copies.
func TestSanitizers(t *testing.T) {
	t.Parallel()
	if *sanitizeAll {
		// Flang has none of these sanitizers.
		for _, p := range slices.DeleteFunc(findPrograms(t, "programs"), (*suite.Program).IsFortran) {
			startProgram(t, p, "-fsanitize=address,undefined", "-fno-sanitize-recover=all", "-O1")
			startProgram(t, p, "-fsanitize=thread", "-O1")
		}
	}
	for _, path := range []string{"stress/threads.c", "programs/async/order.c", "programs/recipes/reproducible.c"} {
		startProgram(t, findPrograms(t, path)[0], "-fsanitize=thread", "-O1")
	}
	startProgram(t, findPrograms(t, "stress/endings.c")[0], "-fsanitize=address", "-O1")
}

func findPrograms(t *testing.T, path string) []*suite.Program {
	programs, err := suite.Find(path)
	if err != nil {
		t.Fatal(err)
	}
	return programs
}

func startProgram(t *testing.T, p *suite.Program, variant ...string) {
	startProgramOn(t, chosenMachine(), p, variant...)
}

func startProgramOn(t *testing.T, m suite.Machine, p *suite.Program, variant ...string) {
	config := suite.Config{
		Machine:  m,
		Compiler: compiler,
		Flags:    strings.Fields("-O2 -Wall -Wextra -Werror -Wno-acc-host-only -I. -pthread -lm"),
		Devices:  []string{"multicore", "sim"},
		Timeout:  2 * time.Minute,
	}
	t.Run(p.Name+strings.Join(variant, ""), func(t *testing.T) {
		t.Parallel()
		config.Flags = append(config.Flags, libraryFlags(t, m, p, variant)...)
		needFrontEnd(t, p)
		reportResults(t, config.Run(t.Context(), p, variant))
	})
}

func reportResults(t *testing.T, results []suite.Result) {
	if len(results) == 0 {
		t.Fatal("the header names no known device")
	}
	for _, r := range results {
		if r.Outcome == suite.BuildFailed {
			t.Fatalf("%s: %s", r.Outcome, r.Detail)
		}
		if r.Outcome != suite.Passed {
			t.Errorf("on %s: %s: %s", r.Device, r.Outcome, r.Detail)
		}
	}
}
