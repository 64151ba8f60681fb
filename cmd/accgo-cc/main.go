// Accgo-cc is a compiler that runs OpenACC. It takes the command line of cc, under the name accgo-c++ that of c++, and
// under accgo-fc that of a Fortran compiler.
package main

import (
	"os"
	"runtime/debug"

	"accgo/driver"
)

func main() {
	// A compilation is short, and its heap is small beside clang's.
	debug.SetGCPercent(400)
	os.Exit(driver.MainAs(os.Args[0], os.Args[1:]))
}
