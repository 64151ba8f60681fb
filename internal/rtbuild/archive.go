package rtbuild

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"fmt"
)

const (
	archiveMagic     = "!<arch>\n"
	memberHeaderSize = 60
)

// archiveOf returns an archive of one object, with the index of symbols that linkers expect.
// Writing it here spares users an ar for their target.
func archiveOf(name string, object []byte) ([]byte, error) {
	file, err := elf.NewFile(bytes.NewReader(object))
	if err != nil {
		return nil, err
	}
	symbols, err := file.Symbols()
	if err != nil {
		return nil, err
	}
	var names []byte
	count := 0
	for _, symbol := range symbols {
		if symbol.Section != elf.SHN_UNDEF && elf.ST_BIND(symbol.Info) != elf.STB_LOCAL {
			names = append(append(names, symbol.Name...), 0)
			count++
		}
	}
	if len(names)%2 == 1 {
		names = append(names, 0)
	}
	objectOffset := len(archiveMagic) + memberHeaderSize + 4*(1+count) + len(names)
	index := binary.BigEndian.AppendUint32(nil, uint32(count))
	for range count {
		index = binary.BigEndian.AppendUint32(index, uint32(objectOffset))
	}
	archive := appendMember([]byte(archiveMagic), "", append(index, names...))
	return appendMember(archive, name, object), nil
}

func appendMember(archive []byte, name string, content []byte) []byte {
	archive = fmt.Appendf(archive, "%-16s%-12d%-6d%-6d%-8o%-10d`\n", name+"/", 0, 0, 0, 0o644, len(content))
	archive = append(archive, content...)
	if len(content)%2 == 1 {
		archive = append(archive, '\n')
	}
	return archive
}
