package clang

import (
	"fmt"
	"os/exec"
	"strconv"
	"strings"

	"accgo/internal/cmdline"
)

const noFlang = "none is on PATH"

// FindFlang returns the path of the named flang, or with no name, of one on PATH. It must have some major version.
func FindFlang(name string, version int) (string, error) {
	wanted := strconv.Itoa(version)
	advice := fmt.Sprintf("install it ('apt-get install flang-%[1]s' on Debian, "+
		"or conda-forge's 'flang=%[1]s') or set ACCGO_FLANG", wanted)
	names := []string{"flang-" + wanted, "flang"}
	if name != "" {
		names = []string{name}
	}
	problem := noFlang
	for _, candidate := range names {
		path, err := exec.LookPath(candidate)
		if err != nil {
			continue
		}
		// As for clang, a name's version is taken on trust.
		if strings.HasSuffix(path, "flang-"+wanted) {
			return path, nil
		}
		printed, _ := exec.Command(path, "-dumpversion").Output()
		found := strings.TrimSpace(string(printed))
		if strings.HasPrefix(found, wanted+".") {
			return path, nil
		}
		problem = fmt.Sprintf("'%s' is version '%s'", path, found)
	}
	if name != "" && problem == noFlang {
		problem = fmt.Sprintf("ACCGO_FLANG is '%s', which is not a program that can be run", name)
	}
	return "", fmt.Errorf("compiling Fortran needs flang %s, and %s; %s", wanted, problem, advice)
}

// ReadFlangSettings finds the command line of flang's compiler proper in what its driver prints under -###.
func ReadFlangSettings(printed string) Settings {
	_, rest, _ := strings.Cut(printed, ` "-fc1" `)
	command, _, _ := strings.Cut(rest, "\n")
	return cmdline.SplitWords(command)
}
