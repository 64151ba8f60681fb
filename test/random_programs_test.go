package test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"accgo/internal/suite"
)

var (
	firstProgramSeed = flag.Uint64("programs.seed", 1, "the seed of the first random OpenACC program")
	programCount     = flag.Uint64("programs.count", 3, "how many random OpenACC programs to run")
)

// TestRandomPrograms holds race-free programs against their serial builds, on every device that runs here.
func TestRandomPrograms(t *testing.T) {
	t.Parallel()
	devices := []string{"host", "multicore", gpuDevice()}
	t.Run("libomptarget", func(t *testing.T) {
		if *onAArch64 {
			t.Skip("libomptarget is installed only for this machine")
		}
		offloadTarget(t)
		devices = append(devices, "omptarget")
	})
	for seed := *firstProgramSeed; seed < *firstProgramSeed+*programCount; seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			random := rand.New(rand.NewPCG(seed, 3))
			program := &suite.Program{
				Path:      filepath.Join(t.ArtifactDir(), "random.c"),
				Reference: []string{"-fno-openacc", "-O0"},
			}
			if err := os.WriteFile(program.Path, []byte(randomProgram(random)), 0o666); err != nil {
				t.Fatal(err)
			}
			// A fused multiplication and addition would round differently from the serial build.
			flags := "-w -I. -ffp-contract=off -lm " + []string{"-O0", "-O2 -march=native", "-O1"}[seed%3]
			config := suite.Config{
				Compiler: compiler,
				Machine:  chosenMachine(),
				Flags:    append(strings.Fields(flags), languageFlags()...),
				Devices:  devices,
				Timeout:  2 * time.Minute,
			}
			reportResults(t, config.Run(t.Context(), program, nil))
		})
	}
}

func randomProgram(random *rand.Rand) string {
	code := "#include \"random_programs.h\"\n" +
		"static void run(int R, int C, int lo, int hi, double scale) {\nMAKE_TABLES\n"
	for number := range 2 {
		code += (&phase{Rand: random, number: number}).write()
	}
	code += "FREE_TABLES\n}\nint main(void) {\n"
	for _, most := range [][2]int{{4, 5}, {40, 140}} {
		rows := 1 + random.IntN(most[0])
		lo := random.IntN(1 + rows/3)
		columns := 1 + random.IntN(most[1])
		hi := rows - random.IntN(1+(rows-lo)/3)
		code += fmt.Sprintf("run(%d, %d, %d, %d, 1.25);\n", rows, columns, lo, hi)
	}
	return code + "}\n"
}

// phase keeps rows lo to hi of some tables on the device, for a few steps on various queues.
type phase struct {
	*rand.Rand
	number int
	tables []table
	// unfinished has the operations that the host has not waited for.
	unfinished []queued
	// declarations come before the phase, and results are printed after it.
	declarations string
	results      []string
}

type queued struct {
	queue   int
	written table
	read    []table
}

func sections(of []table) string {
	var texts []string
	for _, t := range of {
		texts = append(texts, t.rows("lo", "hi - lo"))
	}
	return strings.Join(texts, ", ")
}

func (p *phase) write() string {
	for _, i := range p.Perm(len(tables))[:3] {
		p.tables = append(p.tables, tables[i])
	}
	kind, all := p.IntN(4), sections(p.tables)
	if kind == 0 {
		// Each construct moves its own data, which must be back before the next one starts.
		return p.report(p.compute(0, "copy") + p.compute(1, "copy"))
	}
	var steps string
	for step := range 2 + p.IntN(2) {
		steps += p.compute(step, "present")
		if p.IntN(3) == 0 {
			steps += p.changeOnHost()
		}
	}
	steps += "#pragma acc wait\n"
	switch kind {
	case 1:
		return p.report(fmt.Sprintf("#pragma acc data copy(%s)\n{\n%s}\n", all, steps))
	case 2:
		return p.report(fmt.Sprintf("#pragma acc enter data copyin(%s)\n%s"+
			"#pragma acc exit data copyout(%[1]s)\n", all, steps))
	}
	return p.report(fmt.Sprintf("#pragma acc enter data create(%s) async(1)\n"+
		"#pragma acc update device(%[1]s) async(1)\n"+
		"#pragma acc enter data copyin(%[1]s) wait(1)\n%s#pragma acc update self(%[1]s) async(2)\n"+
		"#pragma acc exit data delete(%[1]s) finalize async(2)\n#pragma acc wait(2)\n", all, steps))
}

func (p *phase) report(code string) string {
	for _, result := range p.results {
		code += fmt.Sprintf("printf(\"%s %%La\\n\", (long double)%[1]s);\n", result)
	}
	for _, t := range p.tables {
		code += fmt.Sprintf("PRINT_TABLE(%s);\n", t.at("r", "c"))
	}
	return p.declarations + code
}

// order returns the clauses that put an operation on a queue, or on none for 0, after all that it depends on.
func (p *phase) order(next queued) (clauses string) {
	var awaited []string
	for _, earlier := range p.unfinished {
		conflicts := earlier.written == next.written ||
			slices.Contains(earlier.read, next.written) || slices.Contains(next.read, earlier.written)
		queue := fmt.Sprint(earlier.queue)
		if conflicts && earlier.queue != next.queue && !slices.Contains(awaited, queue) {
			awaited = append(awaited, queue)
		}
	}
	if len(awaited) > 0 {
		clauses = " wait(" + strings.Join(awaited, ", ") + ")"
	}
	if next.queue > 0 {
		p.unfinished = append(p.unfinished, next)
		clauses += fmt.Sprintf(" async(%d)", next.queue)
	}
	return clauses
}

func (p *phase) compute(step int, dataClause string) string {
	order := p.Perm(len(p.tables))
	c := &construct{Rand: p.Rand, name: fmt.Sprintf("v%d_%d", p.number, step), output: p.tables[order[0]]}
	for _, i := range order[1 : 2+p.IntN(2)] {
		c.inputs = append(c.inputs, p.tables[i])
	}
	clauses := fmt.Sprintf(" %s(%s)", dataClause, sections(append([]table{c.output}, c.inputs...)))
	if dataClause == "present" {
		clauses += p.order(queued{p.IntN(4), c.output, c.inputs})
	}
	code := c.write(clauses)
	p.declarations, p.results = p.declarations+c.declarations, append(p.results, c.results...)
	return code
}

// changeOnHost fetches the last rows of a table, changes them and sends them back.
func (p *phase) changeOnHost() string {
	t := p.tables[p.IntN(len(p.tables))]
	part := t.rows("(lo + hi) / 2", "hi - (lo + hi) / 2")
	return fmt.Sprintf("#pragma acc update self(%s)%s\n"+
		"for (int r = (lo + hi) / 2; r < hi; r++) %s = wrap(%[3]s + 9);\n"+
		"#pragma acc update device(%[1]s)%[4]s\n",
		part, p.order(queued{written: t}), t.at("r", "r % C"), p.order(queued{queue: p.IntN(4), written: t}))
}
