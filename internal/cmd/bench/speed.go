package main

import (
	"fmt"
	"math"
	"os"
	"runtime"
	"slices"
	"strings"
)

// speed prints a table for each set of kernels, and draws them all.
func (b *bench) speed() error {
	var panels []panel
	for i, set := range b.sets {
		if i > 0 {
			fmt.Println()
		}
		bars, err := b.speedTable(set)
		if err != nil {
			return err
		}
		panels = append(panels, panel{set.title, bars})
	}
	if *chart == "" {
		return nil
	}
	return os.WriteFile(*chart, drawChart(panels), 0o666)
}

// speedTable prints how fast each kernel runs, against the fastest of its OpenMP builds.
func (b *bench) speedTable(set kernelSet) ([]bar, error) {
	openMP := b.openMPBuilds()
	builds := append(slices.Clone(openMP), accgoBuild())
	headings := []string{"Kernel"}
	for _, v := range builds {
		headings = append(headings, v.name+", ms")
	}
	headings = append(headings, "Fastest OpenMP")
	blanks := make([]string, len(headings)-1)
	headings = append(headings, "accgo / OpenMP")
	if *extras {
		builds = append(builds, extraBuilds()...)
		headings = append(headings, "gcc -fopenacc / OpenMP", "plain -O2 / native")
	}
	fmt.Printf("%s:\n\n", set.title)
	printHeadings(headings...)

	var bars []bar
	// Each column of ratios has one for each kernel.
	columns := make([][]float64, len(headings)-len(blanks)-1)
	for _, source := range set.sources {
		times, err := b.race(source, builds...)
		if err != nil {
			return nil, err
		}
		fastest, ratios := speedRatios(times, len(openMP))
		var cells []string
		for _, seconds := range times[:len(openMP)+1] {
			cells = append(cells, fmt.Sprintf("%7.3f", 1e3*seconds))
		}
		cells = append(cells, fmt.Sprintf("%-10s", openMP[fastest].name))
		for i, ratio := range ratios {
			columns[i] = append(columns[i], ratio)
			cells = append(cells, formatRatio(ratio))
		}
		printRow(kernelName(source), cells...)
		bars = append(bars, bar{kernelName(source), ratios[0]})
	}
	means := slices.Clone(blanks)
	for _, ratios := range columns {
		means = append(means, formatRatio(geometricMean(ratios)))
	}
	printRow("geometric mean", means...)
	lowest := slices.MinFunc(bars, byRatio)
	fmt.Printf("\nThe lowest ratio is %.2f (%s).\n", lowest.ratio, lowest.name)
	return bars, nil
}

func extraBuilds() []build {
	gccOpenACC := peerBuild("gcc-openacc", "gcc", "-fopenacc", "-foffload=disable")
	gccOpenACC.mayFail = true
	return []build{gccOpenACC, {name: "accgo-O2", command: []string{*compiler, "-O2"}}}
}

// speedRatios takes the times of the OpenMP builds, then accgo-cc's, then those of any extra builds.
func speedRatios(times []float64, openMPBuilds int) (fastest int, ratios []float64) {
	baseline, ours := slices.Min(times[:openMPBuilds]), times[openMPBuilds]
	ratios = []float64{baseline / ours}
	if *extras {
		gccOpenACC, portable := times[openMPBuilds+1], times[openMPBuilds+2]
		ratios = append(ratios, baseline/gccOpenACC, ours/portable)
	}
	return slices.Index(times, baseline), ratios
}

func formatRatio(ratio float64) string {
	if math.IsNaN(ratio) {
		return "fails"
	}
	return fmt.Sprintf("%5.2f", ratio)
}

func printHeadings(headings ...string) {
	fmt.Printf("| %s |\n", strings.Join(headings, " | "))
	fmt.Printf("|---|%s\n", strings.Repeat("--:|", len(headings)-1))
}

func printRow(name string, cells ...string) {
	fmt.Printf("| %-15s | %s |\n", name, strings.Join(cells, " | "))
}

// threads prints the cost of a region, and that of having more threads than cores.
func (b *bench) threads() error {
	times, err := b.race("bench/empty.c", b.clangOpenMP(), accgoBuild())
	if err != nil {
		return err
	}
	fmt.Printf("An empty region on every core: %.2f us with accgo-cc, %.2f us with libomp.\n",
		1e3*times[1], 1e3*times[0])
	if err := b.idleThreads(); err != nil {
		return err
	}
	crowded := accgoBuild()
	crowded.env = []string{fmt.Sprint("ACC_NUM_CORES=", 2*runtime.NumCPU())}
	var slowdowns []float64
	for _, source := range b.kernels {
		times, err := b.race(source, accgoBuild(), crowded)
		if err != nil {
			return err
		}
		slowdowns = append(slowdowns, times[1]/times[0])
	}
	fmt.Printf("Time with twice as many threads as cores: %s.\n", b.summary(slowdowns))
	return nil
}

func (b *bench) idleThreads() error {
	path, err := b.program("bench/idle.c", accgoBuild())
	if err != nil {
		return err
	}
	var longest float64
	for range *rounds {
		var seconds float64
		ran, err := execute(nil, path)
		if err == nil {
			_, err = fmt.Sscan(ran.output, &seconds)
		}
		if err != nil {
			return err
		}
		longest = max(longest, seconds)
	}
	fmt.Printf("An idle thread runs for at most %.1f ms before it sleeps.\n", 1e3*longest)
	return nil
}

// summary describes one ratio of costs for each kernel.
func (b *bench) summary(ratios []float64) string {
	worst := slices.Max(ratios)
	name := kernelName(b.kernels[slices.Index(ratios, worst)])
	return fmt.Sprintf("%.2f times in the geometric mean, and %.2f at worst (%s)", geometricMean(ratios), worst, name)
}
