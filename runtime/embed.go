// Package runtime holds the source of the C runtime, which is built on the user's machine.
package runtime

import "embed"

// Files has the public headers under include, the checker of -fsanitize=acc under check, and the
// rest under src.
//
//go:embed check include src
var Files embed.FS
