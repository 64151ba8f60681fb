package ir

// Format is how a real floating type holds its values.
type Format uint8

const (
	// NoFormat is that of every other type.
	NoFormat Format = iota
	Binary16
	Binary32
	Binary64
	// Extended80 is the x87's.
	Extended80
	Binary128
)

var formats = []struct {
	name                   string
	precision, maxExponent int
	librarySuffix          string
}{
	NoFormat:   {},
	Binary16:   {"half", 11, 15, ""},
	Binary32:   {"float", 24, 127, "f"},
	Binary64:   {"double", 53, 1023, ""},
	Extended80: {"x86_fp80", 64, 16383, "l"},
	Binary128:  {"fp128", 113, 16383, "l"},
}

// String returns LLVM's name for the format.
func (f Format) String() string { return formats[f].name }

// Precision returns the number of significant bits.
func (f Format) Precision() int { return formats[f].precision }

// MaxExponent returns the exponent of the largest power of two.
func (f Format) MaxExponent() int { return formats[f].maxExponent }

// LibrarySuffix returns the letter by which the C library tells a function for the format from that for double.
func (f Format) LibrarySuffix() string { return formats[f].librarySuffix }
