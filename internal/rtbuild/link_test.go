package rtbuild_test

import (
	"bytes"
	"debug/elf"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"accgo/internal/device"
	"accgo/internal/rtbuild"
	"accgo/internal/rtbuild/rttest"
)

const (
	servedByThisRelease  = "accgo runtime 2, accgo runtime 2\n"
	servedByLaterRelease = "accgo runtime 1000, accgo runtime 1000\n"
)

// A project builds files in one temporary folder.
type project struct {
	*testing.T
	request rtbuild.Request
	folder  string
}

func newProject(t *testing.T, devices ...device.Kind) project {
	return project{t, rttest.Request(t, devices...), t.TempDir()}
}

func (p project) laterRelease() project {
	p.request.TargetFlags = []string{"-DRUNTIME_RELEASE=1000"}
	return p
}

func must[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func (p project) build(compiler, output string, arguments ...string) string {
	p.Helper()
	output = filepath.Join(p.folder, output)
	include := must(rtbuild.IncludeDir(p.folder))(p)
	rttest.Succeed(p, nil, compiler, append(arguments, "-I", include, "-o", output)...)
	return output
}

func (p project) compile(source, output string, flags ...string) string {
	p.Helper()
	return p.build(p.request.Clang, output, append(flags, "-c", "-fPIC", "testdata/"+source)...)
}

func (p project) attach(object string) string {
	p.Helper()
	output := object + ".attached.o"
	if err := rtbuild.Attach(p.Context(), p.request, object, output); err != nil {
		p.Fatal(err)
	}
	return output
}

func (p project) part(name string, flags ...string) string {
	p.Helper()
	return p.attach(p.compile("part.c", name+".o", append(flags, "-DPART="+name)...))
}

func (p project) archive() string { return must(rtbuild.Archive(p.Context(), p.request))(p) }

// library links a part so that its symbols are hidden from, and cannot be replaced by, any other's.
func (p project) library(name string, flags ...string) string {
	p.Helper()
	script := filepath.Join(p.folder, name+".map")
	if err := os.WriteFile(script, []byte("{ global: "+name+"_*; local: *; };"), 0o600); err != nil {
		p.Fatal(err)
	}
	return p.build("gcc", "lib"+name+".so", "-shared", p.part(name, flags...),
		"-Wl,--version-script="+script+",-Bsymbolic,--no-undefined,--gc-sections")
}

func (p project) expect(want, program string, arguments ...string) {
	p.Helper()
	if got := rttest.Succeed(p, nil, program, arguments...); got != want {
		p.Errorf("%s printed %q, want %q", filepath.Base(program), got, want)
	}
}

func (p project) expectError(want, program string, arguments ...string) {
	p.Helper()
	if got := rttest.Run(p, nil, program, arguments...); got.Status != 1 || !strings.Contains(got.Stderr, want) {
		p.Errorf("got %+v, want status 1 and %q", got, want)
	}
}

func countSymbols(t testing.TB, program, name string) int {
	file := must(elf.Open(program))(t)
	defer file.Close()
	others := func(symbol elf.Symbol) bool { return symbol.Name != name }
	return len(slices.DeleteFunc(must(file.Symbols())(t), others))
}

func TestPlainLinkKeepsOneCopy(t *testing.T) {
	p := newProject(t)
	objects := []string{p.compile("two_parts.c", "main.o"), p.part("first"), p.part("second")}
	for _, command := range [][]string{
		{"gcc"},
		{"gcc", "-no-pie"},
		{"gcc", "-static"},
		{"gcc", "-static-pie"},
		{"gcc", "-fopenacc"},
		{"gcc", "-fuse-ld=gold", "-Wl,--gc-sections"},
		{p.request.Clang, "-fuse-ld=lld", "-Wl,--gc-sections"},
		{p.request.Clang, p.archive()},
	} {
		program := p.build(command[0], "program", slices.Concat(objects, command[1:])...)
		p.expect(servedByThisRelease, program)
		if copies := countSymbols(t, program, "this_copy"); copies != 1 {
			t.Errorf("%v: %d copies of the runtime", command, copies)
		}
	}
}

func TestArchiveServesBitcode(t *testing.T) {
	p := newProject(t)
	first := p.compile("part.c", "first.o", "-flto", "-DPART=first")
	second := p.compile("part.c", "second.o", "-flto", "-DPART=second")
	if must(rtbuild.Needed(first))(t) {
		t.Error("bitcode cannot have the runtime attached")
	}
	p.expect(servedByThisRelease, p.build(p.request.Clang, "program", "-flto", "-fuse-ld=lld",
		"testdata/two_parts.c", first, second, p.archive()))
}

func TestSharedLibrariesShareOneRuntime(t *testing.T) {
	p := newProject(t)
	first, second := p.library("first"), p.library("second")
	p.expect(servedByThisRelease, p.build("gcc", "libraries", "testdata/two_parts.c", first, second))
	p.expect(servedByThisRelease, p.build("gcc", "mixed", "testdata/two_parts.c", p.part("first"), second))
	p.expect("ok\n", p.build("gcc", "plugins", "testdata/plugins.c"), first, second)
}

func TestNewestReleaseServes(t *testing.T) {
	p := newProject(t)
	main, old, later := p.compile("two_parts.c", "main.o"), p.part("first"), p.laterRelease().part("second")
	for _, linker := range []string{"bfd", "gold", "lld"} {
		p.expect(servedByLaterRelease, p.build(p.request.Clang, linker, "-fuse-ld="+linker,
			"-Wl,--gc-sections", main, old, later))
	}
	p.expect(servedByLaterRelease, p.build("gcc", "library", main, old, p.laterRelease().library("second")))
}

func TestOutdatedRuntimeIsFound(t *testing.T) {
	p := newProject(t)
	earlier := p
	earlier.request.TargetFlags = []string{"-DRUNTIME_RELEASE=1"}
	main, first := p.compile("two_parts.c", "main.o"), earlier.part("first")
	for _, c := range []struct {
		name, file string
		want       bool
	}{
		{"only an earlier release", p.build("gcc", "earlier", main, first, earlier.part("second")), true},
		{"a library of an earlier release", earlier.library("second"), true},
		{"both releases", p.build("gcc", "both", main, first, p.part("second")), false},
		{"no runtime", p.build("gcc", "plain", "testdata/no_openacc.c"), false},
		{"an object", first, false},
		{"a source file", "testdata/part.c", false},
	} {
		if got := rtbuild.IsOutdatedIn(c.file); got != c.want {
			t.Errorf("%s: got %v, want %v", c.name, got, c.want)
		}
	}
}

func TestUnusableModuleIsAnError(t *testing.T) {
	p := newProject(t)
	p.expectError("part.c needs level 99 of the runtime's ABI",
		p.build("gcc", "program", "testdata/two_parts.c", p.part("first"), p.part("second", "-DLEVEL=99")))
	p.expectError("part.c was not built for sim, which the program is already using",
		p.build("gcc", "plugins", "testdata/plugins.c"), p.library("first"), p.library("second", "-DDEVICES=3"))
}

func TestProgramWithoutModules(t *testing.T) {
	for want, devices := range map[string][]device.Kind{"multicore\n": nil, "sim\n": {device.Sim, device.Host}} {
		p := newProject(t, devices...)
		object := p.compile("library_only.c", "main.o")
		p.expect(want, p.build("gcc", "attached", p.attach(object)))
		p.expect(want, p.build("gcc", "archived", object, p.archive()))
	}
}

func TestLibgompDoesNotInterfere(t *testing.T) {
	p := newProject(t, device.Sim)
	object := p.attach(p.build("gcc", "main.o", "-c", "-fopenmp", "testdata/library_only.c"))
	p.expect("sim\n", p.build("gcc", "program", "-fopenacc", "-fopenmp", object))

	libgompFirst := p.build("gcc", "libraries", "testdata/two_parts.c", "-Wl,--no-as-needed", "-lgomp",
		p.build("gcc", "libboth.so", "-shared", p.part("first"), p.part("second")))
	p.expect(servedByThisRelease, libgompFirst)
}

func TestHeadersInEveryDialect(t *testing.T) {
	p := newProject(t)
	for _, dialect := range []string{"c89", "c99", "c23", "c++98", "c++20"} {
		language := strings.TrimRight(dialect, "0123456789")
		object := p.compile("library_only.c", "main.o", "-x", language, "-std="+dialect,
			"-Wall", "-Wextra", "-pedantic", "-Werror")
		p.expect("multicore\n", p.build("gcc", "program", object, p.archive()))
	}
}

func TestOtherProgramsGetNothing(t *testing.T) {
	p := newProject(t)
	object := p.compile("no_openacc.c", "main.o")
	if must(rtbuild.Needed(object))(t) {
		t.Error("acc_add was taken for a library routine")
	}
	plain, archived := p.build("gcc", "plain", object), p.build("gcc", "archived", object, p.archive())
	if !bytes.Equal(must(os.ReadFile(plain))(t), must(os.ReadFile(archived))(t)) {
		t.Error("the archive changed a program that has no use for it")
	}
}

func TestNeededUntilAttached(t *testing.T) {
	p := newProject(t)
	for _, object := range []string{p.compile("part.c", "part.o", "-DPART=p"), p.compile("library_only.c", "main.o")} {
		if before, after := must(rtbuild.Needed(object))(t), must(rtbuild.Needed(p.attach(object)))(t); !before || after {
			t.Errorf("%s: needed %v before and %v after", filepath.Base(object), before, after)
		}
	}
}

// Users build the runtime with -w, so this is the only place where its warnings show.
func TestRuntimeHasNoWarnings(t *testing.T) {
	sources := must(filepath.Glob("../../runtime/*/*.c"))(t)
	flags := strings.Fields("-std=c11 -Wall -Wextra -Werror -fsyntax-only")
	rttest.Succeed(t, nil, rttest.Clang(t), slices.Concat(flags, []string{"-DACCGO_CHECKED"}, sources)...)

	// Only these files differ in the runtime that has no checker.
	sources = must(filepath.Glob("../../runtime/link/*.c"))(t)
	rttest.Succeed(t, nil, rttest.Clang(t), slices.Concat(flags, sources)...)
}
