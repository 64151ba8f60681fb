// Accgo-cc is a C compiler that runs OpenACC. It takes the command line of cc.
package main

import (
	"os"

	"accgo/driver"
)

func main() {
	os.Exit(driver.Main(os.Args[1:]))
}
