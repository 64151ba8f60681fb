package test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
)

// example is a program to mutate.
type example struct {
	// sources are in the examples' folder. The first has the data directives.
	sources []string
	// smaller replaces sizes in the sources, so that a run is short.
	smaller   *strings.Replacer
	arguments []string
	usesMPI   bool
}

var examples = []example{
	{sources: []string{"saxpy/saxpy.c"}, smaller: strings.NewReplacer("1 << 20", "100")},
	{
		sources:   []string{"jacobi/solve.c", "jacobi/main.c"},
		smaller:   strings.NewReplacer(),
		arguments: []string{"16", "20"},
	},
	{
		sources: []string{"heat/heat.c"},
		smaller: strings.NewReplacer("= 100000", "= 200", "= 2000", "= 40", "= 500", "= 10"),
	},
	{
		sources: []string{"particles/cloud.c", "particles/main.c", "particles/gravity.c"},
		smaller: strings.NewReplacer("= 1000", "= 20"),
	},
	{
		sources: []string{"mpi-jacobi/mpi-jacobi.c"},
		smaller: strings.NewReplacer("= 256", "= 16", "= 101", "= 7", "= 1000", "= 20"),
		usesMPI: true,
	},
}

// weakerClauses gives what each clause may be turned into. It may also be removed, or its section cut short.
var weakerClauses = map[string][]string{
	"copy": {"copyin", "copyout", "create"}, "copyin": {"create"}, "copyout": {"create"},
	"create": nil, "present": nil, "delete": nil, "self": nil, "host": nil, "device": nil,
}

var (
	dataClause   = regexp.MustCompile(`\b(\w+) ?\(([^()]*)\)`)
	emptyOfData  = regexp.MustCompile(`^#pragma acc (update|enter data|exit data|data)\s*(async\(\d*\))?\s*$`)
	runtimeError = regexp.MustCompile(`(?m)^accgo: \S+:\d+: error: `)
)

// mutations returns what may stand in place of a directive, each with one change.
func mutations(directive string) (mutants []string) {
	if strings.HasPrefix(directive, "#pragma acc wait") {
		return []string{""}
	}
	for _, at := range dataClause.FindAllStringSubmatchIndex(directive, -1) {
		clause, items := directive[at[2]:at[3]], strings.Split(directive[at[4]:at[5]], ", ")
		weaker, isData := weakerClauses[clause]
		if clause == "wait" {
			mutants = append(mutants, directive[:at[0]]+directive[at[1]:])
		}
		for i := 0; isData && i < len(items); i++ {
			rest := directive[:at[0]] + directive[at[1]:]
			if others := slices.Delete(slices.Clone(items), i, i+1); len(others) > 0 {
				rest += " " + clause + "(" + strings.Join(others, ", ") + ")"
			}
			shorter := strings.TrimSuffix(items[i], "]") + " - 1]"
			mutants = append(mutants, emptyOfData.ReplaceAllString(rest, ""), rest+" "+clause+"("+shorter+")")
			for _, other := range weaker {
				mutants = append(mutants, rest+" "+other+"("+items[i]+")")
			}
		}
	}
	return mutants
}

// mutationRun builds and runs variants of one example.
type mutationRun struct {
	example
	flags   []string
	objects map[string][]string
}

func (r *mutationRun) read(t *testing.T, source string) string {
	text, err := os.ReadFile(filepath.Join("..", "examples", source))
	if err != nil {
		t.Fatal(err)
	}
	return r.smaller.Replace(strings.ReplaceAll(string(text), "\\\n", ""))
}

func (r *mutationRun) write(t *testing.T, name, text string) string {
	path := filepath.Join(t.TempDir(), filepath.Base(name))
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

const plainOption, checkedOption = "-acc=sim", "-fsanitize=acc"

func newMutationRun(t *testing.T, e example) *mutationRun {
	folder := filepath.Join("..", "examples", filepath.Dir(e.sources[0]))
	r := &mutationRun{e, []string{"-O0", "-I", folder}, map[string][]string{}}
	if e.usesMPI {
		if _, err := exec.LookPath("mpicc"); err != nil {
			t.Skip("there is no mpicc")
		}
		for _, query := range []string{"--showme:compile", "--showme:link"} {
			r.flags = append(r.flags, strings.Fields(execute(t, nil, "mpicc", query).stdout)...)
		}
	}
	for _, option := range []string{plainOption, checkedOption} {
		for _, source := range e.sources[1:] {
			path := r.write(t, source, r.read(t, source))
			object := build(t, append([]string{option, "-c", path}, r.flags...)...)
			r.objects[option] = append(r.objects[option], object)
		}
	}
	return r
}

func (r *mutationRun) run(t *testing.T, option, text string) outcome {
	program := build(t, slices.Concat([]string{option, r.write(t, r.sources[0], text)}, r.objects[option], r.flags)...)
	if r.usesMPI {
		return execute(t, nil, "mpirun", "--allow-run-as-root", "--oversubscribe",
			"--mca", "odls_base_sigkill_timeout", "0",
			"--mca", "pml", "ob1", "--mca", "btl", "self,vader", "--mca", "plm", "isolated", "-n", "2", program)
	}
	return execute(t, nil, program, r.arguments...)
}

// TestMutants breaks the examples' data directives one at a time. Of the mutants that then behave
// differently on sim, the checker must catch 95%.
func TestMutants(t *testing.T) {
	t.Parallel()
	var lock sync.Mutex
	counts := map[string]int{}
	t.Cleanup(func() {
		changed := counts["reported"] + counts["stopped by the runtime"] + counts["missed"]
		t.Logf("%v", counts)
		if counts["missed"]*20 > changed {
			t.Errorf("the checker missed %d of %d mutants", counts["missed"], changed)
		}
	})
	for _, e := range examples {
		t.Run(filepath.Dir(e.sources[0]), func(t *testing.T) {
			t.Parallel()
			r := newMutationRun(t, e)
			text := r.read(t, e.sources[0])
			right := r.run(t, plainOption, text)
			if checked := r.run(t, checkedOption, text); right.status != 0 || checked.status != 0 {
				t.Fatalf("the example itself fails:\n%s%s", right.stderr, checked.stderr)
			}
			lines := strings.Split(text, "\n")
			for i, line := range lines {
				for j, mutant := range mutations(line) {
					if !strings.HasPrefix(line, "#pragma acc") {
						break
					}
					t.Run(fmt.Sprintf("line%d.%d", i+1, j), func(t *testing.T) {
						t.Parallel()
						mutated := slices.Replace(slices.Clone(lines), i, i+1, mutant)
						fate := r.fateOf(t, strings.Join(mutated, "\n"), right)
						t.Logf("%s: %q", fate, mutant)
						lock.Lock()
						defer lock.Unlock()
						counts[fate]++
					})
				}
			}
		})
	}
}

func (r *mutationRun) fateOf(t *testing.T, text string, right outcome) string {
	if run := r.run(t, plainOption, text); run.status == 0 && run.stdout == right.stdout {
		return "harmless"
	}
	switch run := r.run(t, checkedOption, text); {
	case run.status != 0 && faultReport.MatchString(run.stderr):
		return "reported"
	case run.status != 0 && runtimeError.MatchString(run.stderr):
		return "stopped by the runtime"
	}
	return "missed"
}
