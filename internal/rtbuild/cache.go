package rtbuild

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"time"
)

const lockRetryInterval = 20 * time.Millisecond

// fileTime is given to every cached file, so that filling a cache again never makes make rebuild.
var fileTime = time.Date(2000, time.January, 1, 0, 0, 0, 0, time.UTC)

func digest(content []byte) string {
	sum := sha256.Sum256(content)
	return hex.EncodeToString(sum[:12])
}

func digestFiles(files []namedFile) string {
	var all []byte
	for _, file := range files {
		all = append(fmt.Appendf(all, "%s %d\n", file.name, len(file.content)), file.content...)
	}
	return digest(all)
}

// caches yields the folders that may serve as a cache, best first.
func caches(tempDir string) iter.Seq[string] {
	return func(yield func(string) bool) {
		if chosen := os.Getenv("ACCGO_CACHE"); chosen != "" {
			path, err := filepath.Abs(chosen)
			if err == nil && os.MkdirAll(path, 0o700) == nil && !yield(path) {
				return
			}
		}
		for _, place := range defaultCaches() {
			if makePrivate(place) && !yield(place) {
				return
			}
		}
		yield(tempDir)
	}
}

// install puts files in the first cache that takes them all, and returns that cache.
func install(tempDir string, files ...namedFile) (string, error) {
	var err error
	for cache := range caches(tempDir) {
		err = ensureFiles(cache, files)
		if err == nil {
			return cache, nil
		}
	}
	return "", err
}

func ensureFiles(folder string, files []namedFile) error {
	for _, file := range files {
		if err := ensureFile(filepath.Join(folder, file.name), file.content); err != nil {
			return err
		}
	}
	return nil
}

func defaultCaches() []string {
	var places []string
	if home, err := os.UserCacheDir(); err == nil {
		places = append(places, filepath.Join(home, "accgo"))
	}
	if temp, err := filepath.Abs(os.TempDir()); err == nil {
		places = append(places, filepath.Join(temp, fmt.Sprint("accgo-cache-", os.Geteuid())))
	}
	return places
}

// makePrivate creates a folder, and reports whether only this user can change what is in it.
func makePrivate(folder string) bool {
	if os.MkdirAll(folder, 0o700) != nil {
		return false
	}
	info, err := os.Lstat(folder)
	return err == nil && info.IsDir() && info.Mode().Perm()&0o022 == 0 &&
		int(info.Sys().(*syscall.Stat_t).Uid) == os.Geteuid()
}

// ensureFile makes a file hold some content. Readers never see a part of it.
func ensureFile(path string, content []byte) error {
	if present, err := os.ReadFile(path); err == nil && bytes.Equal(present, content) {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.CreateTemp(filepath.Dir(path), ".partial")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	_, err = file.Write(content)
	if err := errors.Join(err, file.Close(), os.Chtimes(file.Name(), fileTime, fileTime)); err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}

// cached returns what build returns, from a cache if it is there. An entry ends with a checksum, and
// a damaged one is built again.
func cached(ctx context.Context, tempDir, name string, build func() ([]byte, error)) ([]byte, error) {
	for cache := range caches(tempDir) {
		path := filepath.Join(cache, name)
		if content := readEntry(path); content != nil {
			return content, nil
		}
		if unlock, err := lock(ctx, path+".lock"); err == nil {
			defer unlock()
			return fillEntry(path, build)
		}
	}
	return build()
}

func fillEntry(path string, build func() ([]byte, error)) ([]byte, error) {
	if content := readEntry(path); content != nil {
		return content, nil // the previous holder of the lock built it
	}
	content, err := build()
	if err != nil {
		return nil, err
	}
	sum := sha256.Sum256(content)
	_ = ensureFile(path, slices.Concat(content, sum[:])) // a full cache costs only time
	return content, nil
}

func readEntry(path string) []byte {
	entry, err := os.ReadFile(path)
	if err != nil || len(entry) <= sha256.Size {
		return nil
	}
	content, sum := entry[:len(entry)-sha256.Size], entry[len(entry)-sha256.Size:]
	if sha256.Sum256(content) != [sha256.Size]byte(sum) {
		return nil
	}
	return content
}

// lock keeps the jobs of a parallel make from all building one entry. The system releases it if the
// holder is killed.
func lock(ctx context.Context, path string) (unlock func(), err error) {
	file, err := os.OpenFile(path, os.O_CREATE|os.O_RDWR, 0o600)
	if err != nil {
		return nil, err
	}
	// Any other error means a file system without locks, which costs only repeated work.
	for syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB) == syscall.EWOULDBLOCK {
		select {
		case <-ctx.Done():
			file.Close()
			return nil, ctx.Err()
		case <-time.After(lockRetryInterval):
		}
	}
	return func() { file.Close() }, nil
}
