package rtbuild_test

import (
	"debug/elf"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"accgo/internal/rtbuild/rttest"
	"accgo/runtime"
)

// layers lists the runtime's folders, each with the others that it may use. A folder comes after
// those that it uses, so they form no cycle.
var layers = []struct {
	folder string
	uses   []string
}{
	{"include", nil},
	{"core", []string{"include"}},
	{"selection", []string{"core"}},
	{"api", []string{"core", "selection"}},
	{"cpu", []string{"core"}},
	{"nvidia", []string{"include", "core", "selection"}},
	{"profile", []string{"core"}},
	{"sim", []string{"core", "cpu"}},
	{"omptarget", []string{"core", "cpu", "sim"}},
	{"check", []string{"core", "sim"}},
	{"link", []string{"include", "core", "api", "cpu", "nvidia", "profile", "sim", "omptarget", "check"}},
	{"interpose", []string{"core", "link"}},
}

// A dependency is one file's use of another, with paths such as "core/error.c".
type dependency struct {
	from, to string
	reason   string // "includes it" or "uses fail"
}

func (d dependency) String() string { return d.from + " -> " + d.to + " (" + d.reason + ")" }

func TestRuntimeLayers(t *testing.T) {
	dependencies := slices.Concat(includeDependencies(t), symbolDependencies(t))

	t.Run("folders", func(t *testing.T) {
		allowed := allowedFolders(t)
		for _, d := range dependencies {
			from, to := path.Dir(d.from), path.Dir(d.to)
			if from != to && !slices.Contains(allowed[from], to) {
				t.Errorf("%s may not use %s: %v", from, to, d)
			}
		}
	})

	t.Run("files of the core", func(t *testing.T) {
		uses := map[string][]dependency{}
		for _, d := range dependencies {
			if path.Dir(d.from) == "core" && unitOf(d.from) != unitOf(d.to) {
				uses[unitOf(d.from)] = append(uses[unitOf(d.from)], d)
			}
		}
		for _, d := range findCycle(uses) {
			t.Errorf("part of a cycle: %v", d)
		}
	})
}

// allowedFolders returns layers as a map, after checking that it is in order and complete.
func allowedFolders(t *testing.T) map[string][]string {
	allowed := map[string][]string{}
	for _, layer := range layers {
		for _, used := range layer.uses {
			if _, isEarlier := allowed[used]; !isEarlier {
				t.Errorf("%s is listed before %s, which it uses", layer.folder, used)
			}
		}
		allowed[layer.folder] = layer.uses
	}
	for _, folder := range must(runtime.Files.ReadDir("."))(t) {
		if _, isListed := allowed[folder.Name()]; !isListed {
			t.Errorf("the folder %s has no layer", folder.Name())
		}
	}
	return allowed
}

var includeLine = regexp.MustCompile(`(?m)^\s*#\s*include\s+["<]([^">]+)[">]`)

func includeDependencies(t *testing.T) []dependency {
	var dependencies []dependency
	files := must(fs.Glob(runtime.Files, "*/*"))(t)
	for _, file := range files {
		text := string(must(runtime.Files.ReadFile(file))(t))
		for _, match := range includeLine.FindAllStringSubmatch(text, -1) {
			// The build has the runtime's own folder on its include path.
			for _, header := range []string{path.Join(path.Dir(file), match[1]), path.Clean(match[1])} {
				if slices.Contains(files, header) {
					dependencies = append(dependencies, dependency{file, header, "includes it"})
				}
			}
		}
	}
	return dependencies
}

// symbolDependencies compiles each file alone, and finds the file that defines each symbol that it
// leaves undefined. That also catches a use through a declaration in another folder's header.
func symbolDependencies(t *testing.T) []dependency {
	root := t.TempDir()
	if err := os.CopyFS(root, runtime.Files); err != nil {
		t.Fatal(err)
	}
	definedIn, undefined := map[string]string{}, map[string][]string{}
	sources := must(fs.Glob(runtime.Files, "*/*.c"))(t)
	for _, source := range sources {
		for _, symbol := range compiledSymbols(t, filepath.Join(root, source)) {
			if symbol.Section == elf.SHN_UNDEF {
				undefined[source] = append(undefined[source], symbol.Name)
			} else if elf.ST_BIND(symbol.Info) != elf.STB_LOCAL && path.Dir(source) != "interpose" {
				// What that folder defines is the C library's to the others.
				definedIn[symbol.Name] = source
			}
		}
	}
	var dependencies []dependency
	for _, source := range sources {
		for _, name := range undefined[source] {
			if definer, isOwn := definedIn[name]; isOwn {
				dependencies = append(dependencies, dependency{source, definer, "uses " + name})
			}
		}
	}
	if len(dependencies) == 0 {
		t.Fatal("no file uses a symbol of another")
	}
	return dependencies
}

func compiledSymbols(t *testing.T, source string) []elf.Symbol {
	rttest.Succeed(t, nil, rttest.Clang(t), "-std=c11", "-DACCGO_CHECKED", "-c", source, "-o", source+".o")
	object := must(elf.Open(source + ".o"))(t)
	defer object.Close()
	return must(object.Symbols())(t)
}

// unitOf gives a source file and its header one name.
func unitOf(file string) string { return strings.TrimSuffix(file, path.Ext(file)) }

// findCycle returns the dependencies that form some cycle between units, or nil if there is none.
func findCycle(uses map[string][]dependency) []dependency {
	isAcyclic := map[string]bool{}
	var visit func(unit string, trail []dependency) []dependency
	visit = func(unit string, trail []dependency) []dependency {
		if isAcyclic[unit] {
			return nil
		}
		start := slices.IndexFunc(trail, func(d dependency) bool { return unitOf(d.from) == unit })
		if start >= 0 {
			return trail[start:]
		}
		for _, d := range uses[unit] {
			if cycle := visit(unitOf(d.to), append(trail, d)); cycle != nil {
				return cycle
			}
		}
		isAcyclic[unit] = true
		return nil
	}
	for _, unit := range slices.Sorted(maps.Keys(uses)) {
		if cycle := visit(unit, nil); cycle != nil {
			return cycle
		}
	}
	return nil
}
