package test

import (
	"strings"
	"testing"
	"time"

	"accgo/internal/suite"
)

func TestPrograms(t *testing.T) {
	t.Parallel()
	programs, err := suite.Find("programs")
	if err != nil {
		t.Fatal(err)
	}
	config := suite.Config{
		Compiler: compiler,
		Flags:    strings.Fields("-O2 -Wall -Wextra -Werror -Wno-acc-host-only -I. -pthread -lm"),
		Devices:  []string{"multicore", "sim"},
		Timeout:  2 * time.Minute,
	}
	for _, p := range programs {
		for _, variant := range p.Builds() {
			t.Run(p.Name+strings.Join(variant, ""), func(t *testing.T) {
				t.Parallel()
				reportResults(t, config.Run(t.Context(), p, variant))
			})
		}
	}
}

func reportResults(t *testing.T, results []suite.Result) {
	if len(results) == 0 {
		t.Fatal("the header names no known device")
	}
	for _, r := range results {
		if r.Outcome == suite.BuildFailed {
			t.Fatalf("%s: %s", r.Outcome, r.Detail)
		}
		if r.Outcome != suite.Passed {
			t.Errorf("on %s: %s: %s", r.Device, r.Outcome, r.Detail)
		}
	}
}
