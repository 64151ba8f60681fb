package rtbuild

import (
	"debug/elf"
	"regexp"
	"slices"
	"strconv"
	"sync"

	"accgo/runtime"
)

// These describe the note and the struct copy of runtime/link/election.c.
const (
	noteSection = ".note.accgo"
	// A note has three words, the name "accgo" padded to 8 bytes, and the offset from there to its copy.
	noteOffsetAt = 20
	noteSize     = 24
	// checkedRank is added to the release of a copy that has the checker.
	checkedRank = 1 << 20
)

// release is RUNTIME_RELEASE.
var release = sync.OnceValue(func() int64 {
	header, _ := runtime.Files.ReadFile("core/base.h")
	match := regexp.MustCompile(`#define RUNTIME_RELEASE (\d+)`).FindSubmatch(header)
	number, _ := strconv.ParseInt(string(match[1]), 10, 64)
	return number
})

// IsOutdatedIn reports whether a program or shared library holds the runtime, but only copies from
// earlier releases. It is false for any other kind of file.
func IsOutdatedIn(path string) bool {
	file, err := elf.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	releases := releasesIn(file)
	return len(releases) > 0 && slices.Max(releases) < release()
}

// LacksChecker reports whether a linked file holds the runtime, but no copy of it with the checker.
func LacksChecker(file *elf.File) bool {
	ranks := ranksIn(file)
	return len(ranks) > 0 && slices.Max(ranks) < checkedRank
}

// releasesIn returns the release of each copy of the runtime in a linked file.
func releasesIn(file *elf.File) []int64 {
	releases := ranksIn(file)
	for i := range releases {
		releases[i] %= checkedRank
	}
	return releases
}

func ranksIn(file *elf.File) []int64 {
	section := file.Section(noteSection)
	if section == nil || file.Type == elf.ET_REL {
		return nil
	}
	notes, err := section.Data()
	if err != nil {
		return nil
	}
	var ranks []int64
	for start := 0; start+noteSize <= len(notes); start += noteSize {
		at := start + noteOffsetAt
		offset := int32(file.ByteOrder.Uint32(notes[at:]))
		if rank, ok := wordAt(file, section.Addr+uint64(at)+uint64(offset)); ok {
			ranks = append(ranks, rank)
		}
	}
	return ranks
}

// wordAt returns the int64_t that a linked file has at an address.
func wordAt(file *elf.File, address uint64) (int64, bool) {
	for _, segment := range file.Progs {
		offset := address - segment.Vaddr
		if segment.Type != elf.PT_LOAD || offset >= segment.Filesz {
			continue
		}
		var word [8]byte
		_, err := segment.ReadAt(word[:], int64(offset))
		return int64(file.ByteOrder.Uint64(word[:])), err == nil
	}
	return 0, false
}
