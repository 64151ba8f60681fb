package suite

import (
	"slices"
	"strings"
)

// Which programs, builds and runs are for the nvidia device.

// GPUFlags are what a behaviour test is built with for a GPU, besides the folder of its headers.
var GPUFlags = strings.Fields("-O2 -w -DFOR_GPU -pthread -lm")

// deviceCodeFlags start the options that change a GPU's code. Others, such as -O0 and -march, change only the host's.
var deviceCodeFlags = []string{"-gpu=", "-ffast-math", "-fno-strict-aliasing", "-Msafeptr"}

// hostSettings start the variables that mean nothing to a GPU.
var hostSettings = []string{"ACCGO_SIM_", "ACC_NUM_CORES="}

func startsWithAny(word string, prefixes []string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(word, prefix) })
}

// GPUBuilds returns those of the program's Builds that differ on a GPU. There are none if it is not for one.
func (p *Program) GPUBuilds() (builds [][]string) {
	if !p.RunsOn("nvidia") {
		return nil
	}
	changesDeviceCode := func(flag string) bool { return startsWithAny(flag, deviceCodeFlags) }
	for _, variant := range p.Builds() {
		if variant == nil || slices.ContainsFunc(variant, changesDeviceCode) {
			builds = append(builds, variant)
		}
	}
	return builds
}

// GPUNeeds returns what a build needs beyond one ordinary GPU: the header's Needs, and what its options imply.
func (p *Program) GPUNeeds(variant []string) []string {
	needs, flags := slices.Clone(p.Needs), slices.Concat(p.Flags, variant)
	if slices.Contains(flags, "-gpu=managed") {
		needs = append(needs, ManagedMemory)
	}
	if slices.Contains(flags, "-gpu=mem:unified") {
		needs = append(needs, UnifiedMemory)
	}
	return needs
}

// The needs that options imply.
const (
	ManagedMemory = "managed-memory"
	UnifiedMemory = "unified-memory"
)

// environmentsOn returns the settings of each run on a device. There is at least one run.
func (p *Program) environmentsOn(device string) (runs [][]string) {
	isForHost := func(setting string) bool { return startsWithAny(setting, hostSettings) }
	for _, settings := range p.Environments {
		if device == "nvidia" {
			settings = slices.DeleteFunc(slices.Clone(settings), isForHost)
		}
		isRepeat := slices.ContainsFunc(runs, func(run []string) bool { return slices.Equal(run, settings) })
		if device != "nvidia" || !isRepeat {
			runs = append(runs, settings)
		}
	}
	if len(runs) == 0 {
		return [][]string{nil}
	}
	return runs
}
