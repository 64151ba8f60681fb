package ptx

import (
	"fmt"
	"strings"
)

// architectures lists compute capabilities, with the first version of PTX for each. The driver compiles
// PTX for any later GPU, so one that is not here gets that of the last before it.
var architectures = []struct{ capability, version int }{
	{70, 63}, {75, 63}, {80, 70}, {86, 71}, {87, 74}, {89, 78}, {90, 78},
}

// TargetFlags returns clang's options for GPUs of a compute capability, such as 80, or 0 for all.
func TargetFlags(capability int) []string {
	chosen := architectures[0]
	for _, architecture := range architectures {
		if architecture.capability <= capability {
			chosen = architecture
		}
	}
	return []string{
		"--target=nvptx64-nvidia-cuda",
		fmt.Sprintf("-march=sm_%d", chosen.capability),
		fmt.Sprintf("--cuda-feature=+ptx%d", chosen.version),
		"-nogpulib", "-O3", "-w", "-Qunused-arguments",
	}
}

// Name spells a symbol with the characters that PTX allows. A routine's own name ends at the first dollar sign.
func Name(symbol string) string {
	var name strings.Builder
	for _, c := range []byte(symbol) {
		switch {
		case c == '.':
			name.WriteByte('$')
		case c == '_' || c >= '0' && c <= '9' || c|0x20 >= 'a' && c|0x20 <= 'z':
			name.WriteByte(c)
		default:
			fmt.Fprintf(&name, "_$%02x", c)
		}
	}
	return name.String()
}
