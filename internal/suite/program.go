package suite

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// Program is a C, C++ or Fortran file with a main program, and the options that its header sets.
//
// The header is the run of comment lines that opens the file. A line of the form "// key: value" sets
// the field whose comment names that key. Other lines are prose.
type Program struct {
	// Name is the path below the suite's folder, with slashes and without its extension.
	Name string
	Path string

	// Devices ("devices") limits the devices that the program runs on.
	Devices []string
	// Needs ("needs") are what the program asks of a GPU's machine that not every one gives, such as fork.
	Needs []string
	// Flags ("flags") follow the suite's own, and so override them.
	Flags []string
	// Variants ("also") are further builds, one for each line, with these flags added.
	Variants [][]string
	// Reference ("reference") are the flags of a build whose output every run must repeat.
	Reference []string
	// Companions ("with") are further sources, named from the program's folder.
	Companions []string
	// Tool ("tool") is a source to build as a shared library and to name in ACC_PROFLIB.
	Tool string
	// Environments ("env") are runs, one for each line. All must print the same on one device.
	Environments [][]string
	// IsOnlyC ("language: c") says that a C file is not valid C++, or means something else there.
	IsOnlyC bool
	// Prints ("prints") are texts that standard output must contain.
	Prints []string
	// Fails ("fails") are texts that standard error must contain. With any, the status must be 1.
	Fails []string
}

var extensions = []string{".c", ".cpp", ".f", ".f90", ".F90"}

// Find returns the programs below dir in order of name. It leaves out the sources that another
// program's header names.
func Find(dir string) ([]*Program, error) {
	var programs []*Program
	parts := map[string]bool{}
	err := filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || !slices.Contains(extensions, filepath.Ext(path)) {
			return err
		}
		p, err := load(dir, path)
		if err != nil {
			return err
		}
		programs = append(programs, p)
		parts[p.Tool] = true
		for _, companion := range p.Companions {
			parts[companion] = true
		}
		return nil
	})
	return slices.DeleteFunc(programs, func(p *Program) bool { return parts[p.Path] }), err
}

var optionLine = regexp.MustCompile(`^(?://|!) ([a-z]+): (.*\S)`)

func load(dir, path string) (*Program, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	name, err := filepath.Rel(dir, path)
	if err != nil {
		return nil, fmt.Errorf("naming %s: %w", path, err)
	}
	if name == "." {
		name = filepath.Base(path)
	}
	p := &Program{Name: strings.TrimSuffix(filepath.ToSlash(name), filepath.Ext(name)), Path: path}
	for line := range strings.Lines(string(text)) {
		if !strings.HasPrefix(line, "//") && !strings.HasPrefix(line, "!") {
			break
		}
		if match := optionLine.FindStringSubmatch(line); match != nil {
			p.set(match[1], match[2])
		}
	}
	return p, nil
}

func (p *Program) set(key, value string) {
	words := strings.Fields(value)
	switch key {
	case "devices":
		p.Devices = append(p.Devices, words...)
	case "needs":
		p.Needs = append(p.Needs, words...)
	case "flags":
		p.Flags = append(p.Flags, words...)
	case "also":
		p.Variants = append(p.Variants, words)
	case "reference":
		p.Reference = words
	case "with":
		for _, word := range words {
			p.Companions = append(p.Companions, p.sibling(word))
		}
	case "tool":
		p.Tool = p.sibling(value)
	case "env":
		p.Environments = append(p.Environments, words)
	case "language":
		p.IsOnlyC = value == "c"
	case "prints":
		p.Prints = append(p.Prints, value)
	case "fails":
		p.Fails = append(p.Fails, value)
	}
}

func (p *Program) sibling(name string) string {
	return filepath.Join(filepath.Dir(p.Path), name)
}

// Builds returns the flags that each build of the program adds, starting with the plain one.
func (p *Program) Builds() [][]string {
	return append([][]string{nil}, p.Variants...)
}

// IsCXX reports whether the program is written in C++.
func (p *Program) IsCXX() bool { return filepath.Ext(p.Path) == ".cpp" }

// IsFortran reports whether the program is written in Fortran.
func (p *Program) IsFortran() bool {
	return strings.HasPrefix(strings.ToLower(filepath.Ext(p.Path)), ".f")
}

// RunsOn reports whether the program is for a device.
func (p *Program) RunsOn(device string) bool {
	return len(p.Devices) == 0 || slices.Contains(p.Devices, device)
}
