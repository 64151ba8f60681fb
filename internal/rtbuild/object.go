package rtbuild

import (
	"bytes"
	"context"
	"debug/elf"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"accgo/internal/device"
	"accgo/runtime"
)

// plainFolders make up the runtime that has no checker.
var plainFolders = []string{
	"include", "core", "selection", "api", "cpu", "nvidia", "sim", "omptarget", "profile", "link",
}

var compileFlags = []string{
	"-std=c11", "-O2", "-fPIC", "-fvisibility=hidden", "-fno-addrsig", "-fno-ident",
	"-fno-strict-aliasing", "-fwrapv",
}

// Named sections keep clang from using directives, such as .comm, that cannot join a group.
const sectionPragma = `#pragma clang section text=".text.accgo" data=".data.accgo" bss=".bss.accgo"`

type namedFile struct {
	name    string
	content []byte
}

// embedded returns the files in the runtime's folders, in a fixed order.
func embedded(folders ...string) []namedFile {
	var files []namedFile
	for _, folder := range folders {
		names, _ := fs.Glob(runtime.Files, folder+"/*")
		for _, name := range names {
			content, _ := runtime.Files.ReadFile(name)
			files = append(files, namedFile{name, content})
		}
	}
	return files
}

// runtimeObject returns the runtime as one relocatable object.
func runtimeObject(ctx context.Context, r Request) ([]byte, error) {
	sources, flags := embedded(plainFolders...), compileFlags
	if r.Checked {
		sources = append(sources, embedded("check")...)
		flags = slices.Concat(flags, []string{"-DACCGO_CHECKED"})
	}
	recipe := slices.Concat([]string{digestFiles(sources), sectionPragma, allocatedSection.String(),
		globalSymbol.String()}, flags, r.TargetFlags)
	// Copies that different clangs built from one recipe can stand in for each other.
	group := "accgo_runtime_" + digest(fmt.Appendf(nil, "%q", recipe))
	name := "runtime-" + digest([]byte(group+r.ClangIdentity))
	object, err := cached(ctx, r.TempDir, name, func() ([]byte, error) {
		return compile(ctx, r, sources, flags, group)
	})
	if err != nil {
		return nil, err
	}
	return object, setPreference(object, r.Devices)
}

// compile builds all the sources as one translation unit, so that nothing but the entry points
// needs to be a global symbol.
func compile(ctx context.Context, r Request, sources []namedFile, flags []string, group string) ([]byte, error) {
	folder, err := os.MkdirTemp(r.TempDir, "runtime")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(folder)
	if err := ensureFiles(folder, sources); err != nil {
		return nil, err
	}
	unit := []byte(sectionPragma + "\n")
	for _, source := range sources {
		if strings.HasSuffix(source.name, ".c") {
			unit = fmt.Appendf(unit, "#include <%s>\n", source.name)
		}
	}
	assembly, err := runClang(ctx, r, unit,
		slices.Concat(flags, []string{"-w", "-I", folder, "-S", "-x", "c", "-", "-o", "-"})...)
	if err != nil {
		return nil, err
	}
	output := filepath.Join(folder, "runtime.o")
	if _, err := runClang(ctx, r, intoGroup(assembly, group), "-c", "-x", "assembler", "-", "-o", output); err != nil {
		return nil, err
	}
	return os.ReadFile(output)
}

var (
	// The parts are: up to the last flag; then the type and any entry size.
	allocatedSection = regexp.MustCompile(
		`(?m)^(\s*\.(?:push)?section\s+\.(?:text|data|bss|rodata|tdata|tbss|note\.accgo)[\w.]*,"\w+)(",[@%]\w+(?:,\d+)?)`)
	globalSymbol = regexp.MustCompile(`(?m)^\s*\.globl\s.*$`)
)

// intoGroup puts every section in one COMDAT group, of which a link keeps a single copy, and makes
// every symbol local but the entry points, which are weak.
func intoGroup(assembly []byte, group string) []byte {
	assembly = allocatedSection.ReplaceAll(assembly, []byte("${1}G${2},"+group+",comdat"))
	return globalSymbol.ReplaceAll(assembly, nil)
}

// setPreference writes the list of -acc= into the object, which saves building one for each list.
func setPreference(object []byte, devices []device.Kind) error {
	file, err := elf.NewFile(bytes.NewReader(object))
	if err != nil {
		return fmt.Errorf("the OpenACC runtime needs an ELF target: %w", err)
	}
	symbols, err := file.Symbols()
	if err != nil {
		return err
	}
	at := slices.IndexFunc(symbols, func(s elf.Symbol) bool { return s.Name == "preference_without_modules" })
	if at < 0 {
		return errors.New("the OpenACC runtime has no place for its list of devices")
	}
	var preference uint64
	for _, kind := range slices.Backward(devices) {
		preference = preference<<8 | uint64(kind)&0xff
	}
	file.ByteOrder.PutUint64(object[file.Sections[symbols[at].Section].Offset+symbols[at].Value:], preference)
	return nil
}

func runClang(ctx context.Context, r Request, input []byte, arguments ...string) ([]byte, error) {
	command := exec.CommandContext(ctx, r.Clang,
		slices.Concat(r.TargetFlags, []string{"-Qunused-arguments"}, arguments)...)
	command.Stdin = bytes.NewReader(input)
	var messages bytes.Buffer
	command.Stderr = &messages
	output, err := command.Output()
	if err != nil {
		return nil, fmt.Errorf("cannot build the OpenACC runtime: %s: %w\n%s", r.Clang, err,
			bytes.TrimSpace(messages.Bytes()))
	}
	return output, nil
}
