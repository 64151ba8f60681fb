// Package runtime holds the source of the C runtime, which is built on the user's machine.
package runtime

import "embed"

// Files has the public headers under include, and the source in the folders that docs/runtime.md
// describes.
//
//go:embed api check core cpu include interpose link nvidia omptarget profile selection sim
var Files embed.FS
