package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// fewRegions is the size of the smaller file in the test of scaling.
const fewRegions = 30

// functionCount is the size of the file that has a kernels construct in each function.
const functionCount = 500

// compileTimes prints the processor time that accgo-cc takes, against clang and against itself on a smaller file.
func (b *bench) compileTimes() error {
	fewTurns := (*rounds + 1) / 2
	if err := b.compileKernels(fewTurns); err != nil {
		return err
	}
	if err := b.compilePlainFile(); err != nil {
		return err
	}
	if err := b.compileManyFunctions(fewTurns); err != nil {
		return err
	}
	return b.compileManyRegions(fewTurns)
}

func (b *bench) compilePlainFile() error {
	// This ratio rests on one pair of short commands, so it needs more turns than a mean over kernels does.
	turns := 4 * *rounds
	costs, err := b.compile(turns, native(b.clang, "bench/harness.c"), native(*compiler, "bench/harness.c"))
	if err != nil {
		return err
	}
	theirs, ours := costs[0].seconds, costs[1].seconds
	fmt.Printf("Compiling a file with no directives: %.2f times clang's %.0f ms.\n", ours/theirs, 1e3*theirs)
	return nil
}

func (b *bench) compileKernels(turns int) error {
	printHeadings("File", "clang -O3, s", "accgo, s", "accgo / clang")
	var ratios []float64
	for _, source := range b.kernels {
		costs, err := b.compile(turns, native(b.clang, source), native(*compiler, source))
		if err != nil {
			return err
		}
		theirs, ours := costs[0].seconds, costs[1].seconds
		ratios = append(ratios, ours/theirs)
		printRow(kernelName(source), fmt.Sprintf("%5.2f", theirs), fmt.Sprintf("%5.2f", ours), formatRatio(ours/theirs))
	}
	fmt.Printf("\nProcessor time to compile the kernels, against clang -O3: %s.\n", b.summary(ratios))
	return nil
}

func (b *bench) compileManyFunctions(turns int) error {
	source := filepath.Join(b.dir, "functions.c")
	if err := os.WriteFile(source, manyFunctions(functionCount), 0o666); err != nil {
		return err
	}
	costs, err := b.compile(turns, native(b.clang, source), native(*compiler, source))
	if err != nil {
		return err
	}
	theirs, ours := costs[0].seconds, costs[1].seconds
	fmt.Printf("Compiling %d functions with kernels: %.2f times clang's %.2f s.\n", functionCount, ours/theirs, theirs)
	return nil
}

func (b *bench) compileManyRegions(turns int) error {
	var commands [][]string
	for _, regions := range []int{fewRegions, 10 * fewRegions} {
		source := filepath.Join(b.dir, fmt.Sprintf("regions%d.c", regions))
		if err := os.WriteFile(source, manyRegions(regions), 0o666); err != nil {
			return err
		}
		commands = append(commands, native(*compiler, source))
	}
	costs, err := b.compile(turns, commands...)
	if err != nil {
		return err
	}
	small, large := costs[0], costs[1]
	fmt.Printf("Compiling %d regions in one function, against %d: %.1f times the time and %.1f times the memory.\n",
		10*fewRegions, fewRegions, large.seconds/small.seconds, float64(large.kilobytes)/float64(small.kilobytes))
	return nil
}

// compile returns the fastest run of each command.
func (b *bench) compile(turns int, commands ...[]string) ([]finished, error) {
	best := make([]finished, len(commands))
	toObject := []string{"-c", "-o", filepath.Join(b.dir, "compiled.o")}
	for round := range turns {
		for i, command := range commands {
			ran, err := execute(nil, slices.Concat(command, toObject)...)
			if err != nil {
				return nil, err
			}
			if round == 0 || ran.seconds < best[i].seconds {
				best[i] = ran
			}
		}
	}
	return best, nil
}

func manyFunctions(count int) []byte {
	var text strings.Builder
	for i := range count {
		fmt.Fprintf(&text, "void f%d(int n, double *a, double *b) {\n"+
			"#pragma acc kernels copy(a[0:n]) copyin(b[0:n])\n"+
			"  for (int i = 0; i < n; i++)\n    a[i] += %d * b[i];\n}\n", i, i+2)
	}
	return []byte(text.String())
}

func manyRegions(count int) []byte {
	var text strings.Builder
	text.WriteString("double f(int n, double *a, double *b) {\n  double sum = 0;\n")
	for i := range count {
		fmt.Fprintf(&text, "#pragma acc parallel loop copy(a[0:n]) copyin(b[0:n]) reduction(+:sum)\n"+
			"  for (int i = 0; i < n; i++)\n    sum += a[i] += %d * b[i];\n", i)
	}
	return []byte(text.String() + "  return sum;\n}\n")
}
