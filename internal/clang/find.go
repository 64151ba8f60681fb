// Package clang finds clang, runs it, and reads what it prints.
package clang

import (
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"
)

const (
	oldestVersion = 19
	// newestVersion bounds the search for versioned names. Any later clang serves as plain "clang".
	newestVersion = 32

	installAdvice = "install one ('apt-get install clang-19' on Debian) or set ACCGO_CLANG"
)

// Find returns the path of the named clang, or with no name, of the newest one on PATH.
//
// Starting clang takes as long as compiling a small file, so a name's version is taken on trust.
func Find(name string) (string, error) {
	if name != "" {
		path, err := exec.LookPath(name)
		if err != nil {
			return "", fmt.Errorf("ACCGO_CLANG is '%s', which is not a program that can be run", name)
		}
		return path, nil
	}
	for version := newestVersion; version >= oldestVersion; version-- {
		if path, err := exec.LookPath("clang-" + strconv.Itoa(version)); err == nil {
			return path, nil
		}
	}
	if path, err := exec.LookPath("clang"); err == nil {
		if version, err := exec.Command(path, "-dumpversion").Output(); err == nil && isSupported(string(version)) {
			return path, nil
		}
	}
	return "", fmt.Errorf("found no clang %d or later; %s", oldestVersion, installAdvice)
}

func isSupported(version string) bool {
	major, _, _ := strings.Cut(version, ".")
	number, _ := strconv.Atoi(major)
	return number >= oldestVersion
}

// Identity returns text that changes when the program at path is replaced.
func Identity(path string) (string, error) {
	info, err := os.Stat(path)
	if err != nil {
		return "", err
	}
	return fmt.Sprintf("%s %d %d", path, info.Size(), info.ModTime().UnixNano()), nil
}
