package layers

import (
	"bytes"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"testing"
)

const (
	root           = "../.."
	maxFolderLines = 6000
)

var tree = os.DirFS(root)

// sourceFiles lists the module's files that have one of the extensions, by folder.
func sourceFiles(t *testing.T, extensions ...string) map[string][]string {
	files := map[string][]string{}
	err := fs.WalkDir(tree, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && name != "." && isOutsideModule(name):
			return fs.SkipDir
		case entry.Type().IsRegular() && slices.Contains(extensions, path.Ext(name)):
			files[path.Dir(name)] = append(files[path.Dir(name)], name)
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

// isOutsideModule reports whether a folder is one that "./..." leaves out, or one that make writes.
func isOutsideModule(folder string) bool {
	name := path.Base(folder)
	if name[0] == '.' || name[0] == '_' || name == "testdata" || folder == "bin" || folder == "dist" {
		return true
	}
	_, err := fs.Stat(tree, path.Join(folder, "go.mod"))
	return err == nil
}

func isTest(file string) bool {
	return strings.HasSuffix(file, "_test.go") || strings.HasPrefix(file, "test/")
}

func TestFoldersAreSmall(t *testing.T) {
	for folder, files := range sourceFiles(t, ".go", ".c", ".h") {
		lines := 0
		for _, file := range slices.DeleteFunc(files, isTest) {
			text, err := fs.ReadFile(tree, file)
			if err != nil {
				t.Fatal(err)
			}
			lines += bytes.Count(text, []byte("\n"))
		}
		if lines > maxFolderLines {
			t.Errorf("%s has %d lines of source; split it into folders of at most %d", folder, lines, maxFolderLines)
		}
	}
}
