package main

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"
)

func TestBazelFilesAreCurrent(t *testing.T) {
	const root = "../../.."
	files, err := generate(root)
	if err != nil {
		t.Fatal(err)
	}
	for path, want := range files {
		if got, _ := os.ReadFile(filepath.Join(root, path)); !bytes.Equal(got, want) {
			t.Errorf("%s is out of date; run `make bazel-files`", path)
		}
	}
}
