package suite

import (
	"context"
	"os/exec"
	"slices"
	"strings"
)

// Machine is what programs are built for and run on. Its zero value is the one that runs the compiler.
type Machine struct {
	// Triple names another target, and Processor the one that stands for -march=native there.
	Triple, Processor string
	// Emulator is the command that runs its programs.
	Emulator []string
}

// AArch64 is Debian's cross toolchain under qemu-user, with SVE registers of 16 bytes, as Neoverse V2 has.
var AArch64 = Machine{
	Triple: "aarch64-linux-gnu", Processor: "neoverse-v2",
	Emulator: strings.Fields("qemu-aarch64 -L /usr/aarch64-linux-gnu -cpu max,sve128=on,pauth=off"),
}

// IsEmulated reports whether the machine is another than the one that runs the compiler.
func (m Machine) IsEmulated() bool { return m.Triple != "" }

// Arguments returns the compiler's arguments that build for the machine what the given ones build for this one.
func (m Machine) Arguments(native []string) []string {
	if !m.IsEmulated() {
		return native
	}
	arguments := []string{"--target=" + m.Triple, "-DEMULATED"}
	for _, argument := range native {
		if argument == "-march=native" {
			argument = "-mcpu=" + m.Processor
		}
		arguments = append(arguments, argument)
	}
	return arguments
}

// Command returns the command that runs a program which was built for the machine.
func (m Machine) Command(ctx context.Context, program string, arguments ...string) *exec.Cmd {
	words := slices.Concat(m.Emulator, []string{program}, arguments)
	return exec.CommandContext(ctx, words[0], words[1:]...)
}
