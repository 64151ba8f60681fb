package driver

import (
	"bytes"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// linkedFiles returns the files that the arguments of a link name, directly or by -l.
func linkedFiles(link []string) []string {
	words := linkerWords(link)
	var folders []string
	for _, word := range words {
		if folder, ok := strings.CutPrefix(word, "-L"); ok {
			folders = append(folders, folder)
		}
	}
	folders = slices.Concat(folders, filepath.SplitList(os.Getenv("LIBRARY_PATH")), []string{"/usr/local/lib", "/usr/lib"})
	var files []string
	isStatic := slices.Contains(words, "-static") || slices.Contains(words, "-static-pie")
	for _, word := range words {
		path := word
		switch {
		case word == "-Bstatic" || word == "-Bdynamic":
			isStatic = word == "-Bstatic"
		case strings.HasPrefix(word, "-l"):
			path = searchLibrary(word[len("-l"):], folders, isStatic)
		}
		if isRegularFile(path) && !slices.Contains(files, path) {
			files = append(files, path)
		}
	}
	return files
}

// linkerWords opens up -Wl, and joins -L, -l and -o to their values.
func linkerWords(link []string) []string {
	var words []string
	for _, argument := range link {
		parts := []string{argument}
		if list, ok := strings.CutPrefix(argument, "-Wl,"); ok {
			parts = strings.Split(list, ",")
		}
		for _, part := range parts {
			last := len(words) - 1
			if last >= 0 && slices.Contains([]string{"-L", "-l", "-o"}, words[last]) {
				words[last] += part
			} else if part != "-Xlinker" {
				words = append(words, part)
			}
		}
	}
	return words
}

// searchLibrary returns the file that -l would choose, or "".
func searchLibrary(name string, folders []string, isStatic bool) string {
	candidates := []string{"lib" + name + ".so", "lib" + name + ".a"}
	if exact, ok := strings.CutPrefix(name, ":"); ok {
		candidates = []string{exact}
	} else if isStatic {
		candidates = candidates[1:]
	}
	for _, folder := range folders {
		for _, candidate := range candidates {
			if path := filepath.Join(folder, candidate); isRegularFile(path) {
				return path
			}
		}
	}
	return ""
}

func isRegularFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

// archiveMembers gives the name and the content of each member of an archive in GNU's format, thin or not. Any other
// file has none.
func archiveMembers(path string, content []byte) iter.Seq2[string, []byte] {
	const magic, thinMagic, headerSize = "!<arch>\n", "!<thin>\n", 60
	return func(yield func(string, []byte) bool) {
		isThin := bytes.HasPrefix(content, []byte(thinMagic))
		if !isThin && !bytes.HasPrefix(content, []byte(magic)) {
			return
		}
		var longNames []byte
		for rest := content[len(magic):]; len(rest) >= headerSize; {
			name := strings.TrimSpace(string(rest[:16]))
			size, _ := strconv.Atoi(strings.TrimSpace(string(rest[48:58])))
			isTable := name == "/" || name == "//" || name == "/SYM64/"
			if isThin && !isTable || size < 0 {
				size = 0
			}
			rest = rest[headerSize:]
			member := rest[:min(size, len(rest))]
			rest = rest[min(size+size%2, len(rest)):]
			if name == "//" {
				longNames = member
			}
			if isTable {
				continue
			}
			name = memberName(name, longNames)
			if isThin {
				member = readThinMember(path, name)
			}
			if !yield(name, member) {
				return
			}
		}
	}
}

// memberName decodes "NAME/", or "/OFFSET" into the table of long names.
func memberName(field string, longNames []byte) string {
	offset, err := strconv.Atoi(strings.TrimPrefix(field, "/"))
	if err == nil && offset >= 0 && offset < len(longNames) {
		name, _, _ := bytes.Cut(longNames[offset:], []byte("\n"))
		field = string(name)
	}
	return strings.TrimSuffix(field, "/")
}

func readThinMember(archive, name string) []byte {
	if !filepath.IsAbs(name) {
		name = filepath.Join(filepath.Dir(archive), name)
	}
	// The link has succeeded, so it did not need a member that cannot be read.
	content, _ := os.ReadFile(name)
	return content
}
