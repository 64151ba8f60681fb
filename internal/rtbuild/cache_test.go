package rtbuild_test

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"accgo/internal/rtbuild"
)

// countingClang makes the project's clang log each time it compiles C, and returns the count.
func countingClang(p *project) func() int {
	log, script := filepath.Join(p.folder, "log"), filepath.Join(p.folder, "clang")
	text := "#!/bin/sh\ncase \"$*\" in *' -S '*) echo >> '" + log + "';; esac\nexec '" + p.request.Clang + "' \"$@\"\n"
	if err := os.WriteFile(script, []byte(text), 0o700); err != nil {
		p.Fatal(err)
	}
	p.request.Clang = script
	return func() int { return len(must(os.ReadFile(log))(p)) }
}

func TestCacheIsFilledOnceAndMended(t *testing.T) {
	p := newProject(t)
	usual := must(os.ReadFile(p.part("first")))(t)

	cache := filepath.Join(t.TempDir(), "cache")
	t.Setenv("ACCGO_CACHE", cache)
	builds := countingClang(&p)
	var jobs sync.WaitGroup
	for range 32 {
		jobs.Go(func() {
			if _, err := rtbuild.Archive(t.Context(), p.request); err != nil {
				t.Error(err)
			}
		})
	}
	jobs.Wait()
	if builds() != 1 {
		t.Errorf("32 jobs at once built the runtime %d times", builds())
	}

	archive := must(os.ReadFile(p.archive()))(t)
	err := filepath.Walk(cache, func(path string, info fs.FileInfo, err error) error {
		if err == nil && info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s has mode %v", path, info.Mode())
		}
		if err != nil || info.IsDir() {
			return err
		}
		return os.Truncate(path, info.Size()/2)
	})
	if err != nil {
		t.Fatal(err)
	}
	if !bytes.Equal(must(os.ReadFile(p.archive()))(t), archive) || builds() != 2 {
		t.Errorf("a damaged cache was not mended by one more build (%d in all)", builds())
	}
	if !bytes.Equal(must(os.ReadFile(p.part("first")))(t), usual) {
		t.Error("an object depends on where and when the runtime was built")
	}
}

func TestCacheWithoutHome(t *testing.T) {
	temp, last := t.TempDir(), t.TempDir()
	t.Setenv("ACCGO_CACHE", "")
	t.Setenv("XDG_CACHE_HOME", "")
	t.Setenv("HOME", os.DevNull)
	t.Setenv("TMPDIR", temp)
	include := must(rtbuild.IncludeDir(last))(t)
	if !strings.HasPrefix(include, temp) || include != must(rtbuild.IncludeDir(t.TempDir()))(t) {
		t.Errorf("%s is not a stable folder under TMPDIR", include)
	}

	if err := os.Chmod(filepath.Dir(include), 0o777); err != nil {
		t.Fatal(err)
	}
	include = must(rtbuild.IncludeDir(last))(t)
	if !strings.HasPrefix(include, last) {
		t.Errorf("%s is in a folder that others can write", include)
	}
	must(os.Stat(filepath.Join(include, "openacc.h")))(t)
}

func TestFailedBuildIsReportedAndNotCached(t *testing.T) {
	t.Setenv("ACCGO_CACHE", t.TempDir())
	p := newProject(t)
	p.request.TargetFlags = []string{"--target=no-such-target"}
	for range 2 {
		if _, err := rtbuild.Archive(t.Context(), p.request); err == nil || !strings.Contains(err.Error(), "unknown target") {
			t.Errorf("got %v, want clang's message", err)
		}
	}
}
