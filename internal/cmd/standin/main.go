// Standin builds the stand-in for NVIDIA's driver, on which a program's PTX runs with no GPU.
//
//	go run ./internal/cmd/standin bin/standin
//	LD_LIBRARY_PATH=bin/standin ./a.out
package main

import (
	"fmt"
	"os"

	"accgo/test/gpu/standin"
)

func main() {
	if len(os.Args) != 2 {
		fmt.Fprintln(os.Stderr, "usage: standin folder")
		os.Exit(2)
	}
	if err := build(os.Args[1]); err != nil {
		fmt.Fprintln(os.Stderr, "standin:", err)
		os.Exit(1)
	}
}

func build(folder string) error {
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return err
	}
	_, err := standin.Build(folder)
	return err
}
