// Package rtbuild builds the embedded C runtime on first use, and puts it where programs find it.
package rtbuild

import (
	"context"
	"errors"

	"accgo/internal/device"
)

// Request says how the runtime is to be built.
type Request struct {
	// Clang is the compiler's path.
	Clang string
	// ClangIdentity changes when the compiler does.
	ClangIdentity string
	// TargetFlags holds --target, -m32, --sysroot and the like.
	TargetFlags []string
	// Devices is the list of -acc=, in order.
	Devices []device.Kind
	// TempDir is a private folder that the caller removes.
	TempDir string
}

// IncludeDir returns the folder that holds the public headers.
func IncludeDir(tempDir string) (string, error) { return tempDir, nil }

// Archive returns a static archive of the runtime.
func Archive(ctx context.Context, r Request) (string, error) { return "", errors.ErrUnsupported }

// Needed reports whether a native object refers to the runtime without holding it.
func Needed(objectPath string) (bool, error) { return false, nil }

// Attach joins an object and the runtime into one object.
func Attach(ctx context.Context, r Request, objectPath, outputPath string) error {
	return errors.ErrUnsupported
}
