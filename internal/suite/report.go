package suite

import (
	"fmt"
	"io"
	"slices"
	"strings"
)

// Name is the program's name, followed by the variant's flags.
func (r Result) Name() string {
	return strings.Join(append([]string{r.Program.Name}, r.Variant...), " ")
}

// summary puts the start of the detail on one line.
func (r Result) summary() string {
	const keptLines = 4
	lines := strings.Split(strings.TrimSpace(r.Detail), "\n")
	return strings.Join(strings.Fields(strings.Join(lines[:min(len(lines), keptLines)], " | ")), " ")
}

// Report writes a line for each failure, then the totals of each device. It reports whether
// everything passed.
func Report(w io.Writer, results []Result) bool {
	var devices []string
	total, failed := map[string]int{}, map[string]int{}
	for _, r := range results {
		if !slices.Contains(devices, r.Device) {
			devices = append(devices, r.Device)
		}
		total[r.Device]++
		if r.Outcome != Passed {
			failed[r.Device]++
			fmt.Fprintf(w, "%s on %s: %s: %s\n", r.Name(), r.Device, r.Outcome, r.summary())
		}
	}
	for _, device := range devices {
		fmt.Fprintf(w, "%s: %d of %d passed\n", device, total[device]-failed[device], total[device])
	}
	return len(failed) == 0
}

// Table returns every result as a row of tab-separated values, under a heading.
func Table(results []Result) string {
	var b strings.Builder
	b.WriteString("program\tdevice\toutcome\tdetail\n")
	for _, r := range results {
		fmt.Fprintf(&b, "%s\t%s\t%s\t%s\n", r.Name(), r.Device, r.Outcome, r.summary())
	}
	return b.String()
}
