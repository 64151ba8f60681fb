package test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"accgo/internal/suite"
)

var (
	firstTeamSeed = flag.Uint64("teams.seed", 0, "the seed of the first program of random teams")
	teamPrograms  = flag.Uint64("teams.programs", 2, "how many programs of random teams to run")
)

const teamsPrelude = `#include <stdio.h>
enum { N = 70 };
#pragma acc routine vector
static unsigned total(const unsigned *row, unsigned *count) {
  unsigned sum = ++*count;
#pragma acc loop vector reduction(+:sum)
  for (int i = 0; i < N; i++)
    sum += row[i] * i;
  return sum;
}
#define DECLARE(s, a, b, seed) unsigned s = seed, a[N], b[N]; \
  _Pragma("acc loop vector") for (int i = 0; i < N; i++) a[i] = i + s, b[i] = i * s;
`

// teamScope names what a gang or a worker has to itself: a scalar, two arrays and a cell of shared memory.
type teamScope struct {
	scalar, a, b, cell string
	// readable is an array that nothing writes meanwhile.
	readable string
}

// teamStatements writes code with no races, in which scalar code and loops of every level depend on each other.
func teamStatements(r *rand.Rand, s teamScope, depth int) (code string) {
	for range 2 + r.IntN(3) {
		if r.IntN(2) == 0 {
			s.a, s.b = s.b, s.a
		}
		form := []string{
			"$s = $s * 3 + $a[$k] + $c;", "$c += $s, $a[$k] ^= $c;", "$s += total($a, &$c);",
			"for (int i = 0; i < N; i += 9) $s += $a[i]++;",
			"\n#pragma acc loop $v\nfor (int i = 0; i < N; i++) $a[i] += $b[(i * 3 + $k) " +
				"% N] + $s + $c + $r[N - 1 - i];",
			"{ unsigned t = $s;\n#pragma acc loop $v reduction(^:t)\n" +
				"for (int i = 0; i < N; i++) t ^= $a[i] * (i + $s);\n$s = t; }",
			"{ unsigned t = 1;\n#pragma acc loop vector\n" +
				"for (int i = 0; i < N; i++) if (i == $s % 99) t = $a[i];\n$s += t; }",
			"if ($s & 4) { $1 } else { $1 }",
			"for (int n = 0; n < 3; n++) { $1 if ($s % 3 == 0) break; if ($s & 8) continue; $1 }",
			"{ unsigned t = 0;\n#pragma acc loop worker reduction(+:t)\n" +
				"for (int j = 0; j < 6; j++) { DECLARE(w, x, y, $s + j) $w t += w; }\n$s += t; }",
		}
		count := len(form)
		if depth == 0 {
			count -= 3
		} else if s.scalar == "w" {
			count--
		}
		text := form[r.IntN(count)]
		for strings.Contains(text, "$1") {
			text = strings.Replace(text, "$1", teamStatements(r, s, depth-1), 1)
		}
		for strings.Contains(text, "$w") {
			worker := teamScope{"w", "x", "y", s.a + "[j * 11]", s.b}
			text = strings.Replace(text, "$w", teamStatements(r, worker, depth-1), 1)
		}
		code += strings.NewReplacer("$s", s.scalar, "$a", s.a, "$b", s.b, "$c", s.cell, "$r", s.readable,
			"$k", fmt.Sprint(r.IntN(70)), "$v", []string{"vector", ""}[r.IntN(2)]).Replace(text) + "\n"
	}
	return code
}

var teamSizes = []string{"", "num_gangs(2)", "num_workers(2) vector_length(32)", "vector_length(32)", "num_workers(8)"}

const teamText = `#pragma acc parallel loop gang %s
for (int k = 0; k < 3; k++) { DECLARE(g, a, b, k + 1)
%s g += total(a, &cells[k]); g += total(b, &cells[k]); cells[k] += g; }
printf("%%u %%u %%u\n", cells[0], cells[1], cells[2]);
`

func randomTeams(seed uint64) string {
	r := rand.New(rand.NewPCG(seed, 0))
	code := teamsPrelude + "int main(void) {\nunsigned cells[3] = {0}, fixed[N] = {1, 2, 3};\n"
	for range 6 {
		sizes := teamSizes[r.IntN(len(teamSizes))]
		code += fmt.Sprintf(teamText, sizes, teamStatements(r, teamScope{"g", "a", "b", "cells[k]", "fixed"}, 2))
	}
	return code + "}\n"
}

// TestRandomTeams holds the GPU's mapping of random nests against the serial program.
func TestRandomTeams(t *testing.T) {
	t.Parallel()
	for seed := *firstTeamSeed; seed < *firstTeamSeed+*teamPrograms; seed++ {
		code := randomTeams(seed)
		path := filepath.Join(t.TempDir(), "teams.c")
		if err := os.WriteFile(path, []byte(code), 0o666); err != nil {
			t.Fatal(err)
		}
		program := &suite.Program{
			Path:         path,
			Reference:    []string{"-fno-openacc"},
			Environments: [][]string{{"ACCGO_SIM_SEED=0"}, {"ACCGO_SIM_SEED=1"}, {"ACCGO_SIM_SEED=2"}},
		}
		config := suite.Config{
			Compiler: compiler,
			Machine:  chosenMachine(),
			Flags:    append([]string{"-O0", "-w"}, languageFlags()...),
			Devices:  []string{gpuDevice()},
			Timeout:  time.Minute,
		}
		reportResults(t, config.Run(t.Context(), program, nil))
		if t.Failed() {
			t.Fatalf("seed %d:\n%s", seed, code)
		}
	}
}
