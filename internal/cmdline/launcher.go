package cmdline

import (
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

var compilerNames = []string{"cc", "gcc", "clang", "c++", "g++", "clang++", "ccache", "sccache", "distcc"}

// cutCompiler splits off the words that name the real compiler when accgo-cc is its launcher. There
// are several if other launchers stand between.
func cutCompiler(arguments []string) (compiler, rest []string) {
	count := 0
	for count < len(arguments) && isCompiler(arguments[count]) {
		count++
	}
	return arguments[:count], arguments[count:]
}

// isCompiler goes by the name, as in aarch64-linux-gnu-gcc-12, since a linker's input may be executable too.
func isCompiler(word string) bool {
	name := strings.TrimRight(filepath.Base(word), "-.0123456789")
	isNamed := slices.Contains(compilerNames, name[strings.LastIndexByte(name, '-')+1:]) || IsMPIWrapper(word)
	if strings.HasPrefix(word, "-") || !isNamed {
		return false
	}
	_, err := exec.LookPath(word)
	return err == nil
}

var mpiCXXWrappers = []string{"mpicxx", "mpic++", "mpiCC"}

// mpiName returns the name of a program, without what Debian adds to those of MPI.
func mpiName(program string) string {
	return strings.TrimSuffix(strings.TrimSuffix(filepath.Base(program), ".openmpi"), ".mpich")
}

// IsMPIWrapper reports whether a program is MPI's mpicc or mpicxx.
func IsMPIWrapper(program string) bool {
	return mpiName(program) == "mpicc" || slices.Contains(mpiCXXWrappers, mpiName(program))
}

func isCXXCompiler(program string) bool {
	name := strings.TrimRight(filepath.Base(program), "-.0123456789")
	return strings.HasSuffix(name, "++") || slices.Contains(mpiCXXWrappers, mpiName(program))
}

// ForProgram returns the arguments of a program that is accgo under some name, with the defaults of that name.
func ForProgram(name string, arguments []string) []string {
	compiler, rest := cutCompiler(arguments)
	switch {
	case isCXXCompiler(name):
		return slices.Concat(compiler, []string{"--driver-mode=g++"}, rest)
	case isFortranCompiler(name):
		return slices.Concat(compiler, []string{fortranMode}, rest)
	}
	return arguments
}

// CrossTarget returns the triple that the real compiler's name starts with, or nothing.
func (l *Line) CrossTarget() string {
	name := strings.TrimRight(filepath.Base(l.Compiler[len(l.Compiler)-1]), "-.0123456789")
	if strings.Count(name, "-") < 2 {
		return ""
	}
	return name[:strings.LastIndexByte(name, '-')]
}

// Remove takes out each option for which drops, given its first word, returns true.
func (l *Line) Remove(drops func(option string) bool) {
	l.arguments = slices.DeleteFunc(l.arguments, func(a argument) bool { return a.input == nil && drops(a.words[0]) })
}

// RemovePrecompiledHeader takes out -Xclang -include-pch -Xclang FILE. CMake names the header's source too.
func (l *Line) RemovePrecompiledHeader() {
	isOption := func(a argument) bool { return slices.Equal(a.words, []string{"-Xclang", "-include-pch"}) }
	at := slices.IndexFunc(l.arguments, isOption)
	if at >= 0 {
		l.arguments = slices.Delete(l.arguments, at, min(at+2, len(l.arguments)))
	}
}

// IsGCCOption reports whether an option is one of gcc's for OpenACC, which a launcher keeps for gcc alone.
func IsGCCOption(option string) bool {
	found, _, _ := findSpelling([]string{option}, spellings)
	return found.dialect == gcc
}
