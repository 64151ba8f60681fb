package rtbuild

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"
)

// LibraryFolders lists where clang looks for libraries, OpenMP's included. It is cached, since asking takes clang as
// long as a small link does.
func LibraryFolders(ctx context.Context, r Request) []string {
	name := "folders-" + digest(fmt.Appendf(nil, "%q %q", r.ClangIdentity, r.TargetFlags))
	printed, err := cached(ctx, r.TempDir, name, func() ([]byte, error) {
		return runClang(ctx, r, nil, "-print-search-dirs")
	})
	_, list, found := strings.Cut(string(printed), "libraries: =")
	if err != nil || !found {
		return nil
	}
	list, _, _ = strings.Cut(list, "\n")
	folders := filepath.SplitList(list)
	if len(folders) == 0 {
		return nil
	}
	// The first is clang's resource folder, lib/clang/NN. It searches that lib only for its OpenMP libraries.
	return append(folders, filepath.Join(folders[0], "../.."))
}
