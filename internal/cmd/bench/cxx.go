package main

import (
	"math"
	"os"
	"path/filepath"
)

// cxxTwins holds each kernel that bench/cxx has a version of against that version.
func (b *bench) cxxTwins() error {
	printHeadings("Kernel", "Speed, C++ / C", "Compile time, accgo-c++ / clang++")
	for _, source := range b.kernels {
		twin := build{name: "accgo-c++", command: native(*compiler, "--driver-mode=g++")}
		twin.twin = filepath.Join("bench/cxx", kernelName(source)+".cpp")
		if _, err := os.Stat(twin.twin); err != nil {
			continue
		}
		times, err := b.race(source, accgoBuild(), twin)
		if err != nil {
			return err
		}
		ours, clangs := math.Inf(1), math.Inf(1)
		for range 3 {
			for compiler, best := range map[string]*float64{*compiler: &ours, b.clang: &clangs} {
				ran, err := execute(nil, native(compiler, "-c", twin.twin, "-o", filepath.Join(b.dir, "twin.o"))...)
				if err != nil {
					return err
				}
				*best = min(*best, ran.seconds)
			}
		}
		printRow(kernelName(source), formatRatio(times[0]/times[1]), formatRatio(ours/clangs))
	}
	return nil
}
