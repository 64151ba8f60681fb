package main

import (
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"
)

// speed prints how fast each kernel runs, against the faster of its two OpenMP builds.
func (b *bench) speed() error {
	builds := []build{
		b.clangOpenMP(),
		{name: "gcc", command: native("gcc", "-fopenmp")},
		accgoBuild(),
		{name: "accgo-O2", command: []string{*compiler, "-O2"}},
		{name: "gcc-openacc", command: native("gcc", "-fopenacc", "-foffload=disable"), mayFail: true},
	}
	fmt.Println("| Kernel | clang OpenMP, ms | gcc OpenMP, ms | accgo-cc, ms " +
		"| accgo-cc / OpenMP | gcc -fopenacc / OpenMP | plain -O2 / native |")
	fmt.Println("|---|--:|--:|--:|--:|--:|--:|")
	var ours, gccs, portable []float64
	var bars []bar
	for i, source := range b.kernels {
		times, err := b.race(source, builds...)
		if err != nil {
			return err
		}
		clangTime, gccTime, ourTime, portableTime, gccACCTime := times[0], times[1], times[2], times[3], times[4]
		openMP := min(clangTime, gccTime)
		ours = append(ours, openMP/ourTime)
		portable = append(portable, ourTime/portableTime)
		gccs = append(gccs, openMP/gccACCTime)
		bars = append(bars, bar{kernelName(source), ours[i]})
		row := fmt.Sprintf("| %-14s | %7.3f | %7.3f | %7.3f | %5.2f | %5.2f | %5.2f |",
			kernelName(source), 1e3*clangTime, 1e3*gccTime, 1e3*ourTime, ours[i], gccs[i], portable[i])
		fmt.Println(strings.ReplaceAll(row, "  NaN", "fails"))
	}
	fmt.Printf("| geometric mean | | | | %.2f | %.2f | %.2f |\n",
		geometricMean(ours), geometricMean(gccs), geometricMean(portable))
	if *chart == "" {
		return nil
	}
	return os.WriteFile(*chart, drawChart(bars, geometricMean(ours)), 0o666)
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
