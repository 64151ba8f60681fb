package test

import (
	"archive/tar"
	"compress/bzip2"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"accgo/internal/rtbuild/rttest"
)

// TestRelease1 links today's code with an object, an archive and a shared library that release 1
// built. Each of those has its own, older copy of the runtime.
func TestRelease1(t *testing.T) {
	if runtime.GOARCH != "amd64" {
		t.Skip("the stored files are for x86-64")
	}
	t.Parallel()
	folder := t.TempDir()
	unpack(t, "testdata/release1/built.tar.bz2", folder)
	// In a command, @ stands for the folder.
	build := func(t *testing.T, program, command string) {
		t.Helper()
		arguments := strings.Fields(command)
		for i := range arguments {
			arguments[i] = strings.ReplaceAll(arguments[i], "@", folder)
		}
		rttest.Succeed(t, nil, program, arguments...)
	}
	const source = "-acc=multicore,sim -O2 -Wall -Wextra -Werror -fPIC -I. testdata/release1/main.c"
	build(t, compiler, source+" -c -o @/main.o")
	build(t, compiler, source+" -c -flto -o @/bitcode.o")
	build(t, compiler, source+" -shared -o @/libmain.so")

	for _, link := range []struct{ name, linker, inputs string }{
		{"new object first", compiler, "@/main.o @/object.o -larchive -llibrary"},
		{"old files first", compiler, "-llibrary @/object.o @/main.o -larchive"},
		{"unused sections dropped", compiler, "-llibrary @/object.o @/main.o -larchive -Wl,--gc-sections"},
		{"new source", compiler, source + " @/object.o -larchive -llibrary"},
		{"new source and lld", compiler, source + " -fuse-ld=lld -Wl,--gc-sections -llibrary @/object.o -larchive"},
		{"new bitcode", compiler, "-flto -fuse-ld=lld -llibrary @/object.o @/bitcode.o -larchive"},
		{"new library first", compiler, "@/object.o -lmain -larchive -llibrary"},
		{"old library first", compiler, "@/object.o -llibrary -lmain -larchive"},
		{"linked by gcc", "gcc", "@/object.o @/main.o -larchive -llibrary"},
	} {
		t.Run(link.name, func(t *testing.T) {
			build(t, link.linker, "-L@ -Wl,-rpath,@ -o @/program "+link.inputs)
			descriptions := map[string]string{"multicore": "host cores", "sim": "simulated accelerator"}
			for device, description := range descriptions {
				got := rttest.Succeed(t, []string{"ACC_DEVICE_TYPE=" + device}, filepath.Join(folder, "program"))
				if want := "object archive library on " + description + "\n"; got != want {
					t.Errorf("on %s: printed %q, want %q", device, got, want)
				}
			}
		})
	}
}

func unpack(t *testing.T, path, folder string) {
	t.Helper()
	file, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	archive := tar.NewReader(bzip2.NewReader(file))
	for {
		header, err := archive.Next()
		if err == io.EOF {
			return
		}
		if err != nil {
			t.Fatal(err)
		}
		content, err := io.ReadAll(archive)
		if err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(filepath.Join(folder, header.Name), content, 0o600); err != nil {
			t.Fatal(err)
		}
	}
}
