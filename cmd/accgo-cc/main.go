// Accgo-cc is a C compiler that runs OpenACC. It takes the command line of cc.
package main

import (
	"os"
	"runtime/debug"

	"accgo/driver"
)

func main() {
	// A compilation is short, and its heap is small beside clang's.
	debug.SetGCPercent(400)
	os.Exit(driver.Main(os.Args[1:]))
}
