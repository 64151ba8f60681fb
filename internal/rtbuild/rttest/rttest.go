// Package rttest builds and runs C programs that call the runtime without the compiler's help.
package rttest

import (
	"bytes"
	"context"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"accgo/internal/device"
	"accgo/internal/rtbuild"
)

// hangLimit turns a deadlock into a failure. No correct program comes near it.
const hangLimit = 3 * time.Minute

// Clang returns the path of $ACCGO_CLANG, or else of the newest supported clang.
func Clang(t testing.TB) string {
	t.Helper()
	for _, name := range []string{os.Getenv("ACCGO_CLANG"), "clang-22", "clang-19", "clang"} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	t.Fatal("no clang found")
	return ""
}

// Request asks for the runtime as the driver would for a list of devices.
func Request(t testing.TB, devices ...device.Kind) rtbuild.Request {
	clang := Clang(t)
	return rtbuild.Request{Clang: clang, ClangIdentity: clang, Devices: devices, TempDir: t.TempDir()}
}

// Result is how a program ended. Status is -1 if a signal ended it.
type Result struct {
	Status         int
	Stdout, Stderr string
}

// Run runs a program with only the given settings of the runtime's environment variables.
func Run(t testing.TB, environment []string, program string, arguments ...string) Result {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), hangLimit)
	defer cancel()
	command := exec.CommandContext(ctx, program, arguments...)
	inherited := slices.DeleteFunc(os.Environ(), func(setting string) bool {
		return strings.HasPrefix(setting, "ACC_") || strings.HasPrefix(setting, "ACCGO_")
	})
	command.Env = append(inherited, environment...)
	var stdout, stderr bytes.Buffer
	command.Stdout, command.Stderr = &stdout, &stderr
	command.WaitDelay = time.Second
	if err := command.Run(); command.ProcessState == nil || ctx.Err() != nil {
		t.Fatalf("%s: %v\n%s", command, err, &stderr)
	}
	return Result{command.ProcessState.ExitCode(), stdout.String(), stderr.String()}
}

// Succeed runs a program that must end with status 0 and no messages, and returns its output.
func Succeed(t testing.TB, environment []string, program string, arguments ...string) string {
	t.Helper()
	result := Run(t, environment, program, arguments...)
	if result.Status != 0 || result.Stderr != "" {
		t.Fatalf("%s %s %s: status %d\n%s%s", strings.Join(environment, " "), program,
			strings.Join(arguments, " "), result.Status, result.Stdout, result.Stderr)
	}
	return result.Stdout
}
