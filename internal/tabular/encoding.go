package tabular

import (
	"bufio"
	"bytes"
	"io"
	"slices"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
)

// sampleBytes is how much of a file decides its encoding and its layout.
const sampleBytes = 256 << 10

// Decode turns UTF-8, UTF-16 or Windows-1251 into UTF-8 without a byte order mark.
func Decode(raw io.Reader) io.Reader {
	stream := bufio.NewReaderSize(raw, sampleBytes)
	start, _ := stream.Peek(3) // A failure comes again with the next read.
	switch {
	case string(start) == "\xef\xbb\xbf":
		_, _ = stream.Discard(len(start))
		return stream
	case len(start) < 2:
		return stream
	// Without a mark, UTF-16 shows in the high byte of a first letter that is Latin (0) or Cyrillic (4).
	case string(start[:2]) == "\xff\xfe" || start[0] != 0 && (start[1] == 0 || start[1] == 4):
		return unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewDecoder().Reader(stream)
	case string(start[:2]) == "\xfe\xff" || start[1] != 0 && (start[0] == 0 || start[0] == 4):
		return unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewDecoder().Reader(stream)
	}
	return &undecided{stream: stream}
}

// undecided passes ASCII through, and chooses between UTF-8 and Windows-1251 where the first other byte comes.
type undecided struct {
	stream *bufio.Reader
	chosen io.Reader
}

func (u *undecided) Read(p []byte) (int, error) {
	if u.chosen != nil {
		return u.chosen.Read(p)
	}
	ahead, err := u.stream.Peek(min(len(p), sampleBytes))
	if len(ahead) == 0 {
		return 0, err
	}
	switch ascii := slices.IndexFunc(ahead, func(b byte) bool { return b >= utf8.RuneSelf }); {
	case ascii < 0:
		return u.stream.Read(p[:len(ahead)])
	case ascii > 0:
		return u.stream.Read(p[:ascii])
	}
	u.chosen = u.stream
	if ahead, _ = u.stream.Peek(sampleBytes); !startsAsUTF8(ahead) {
		u.chosen = charmap.Windows1251.NewDecoder().Reader(u.stream)
	}
	return u.chosen.Read(p)
}

// startsAsUTF8 forgives a last character that the sample cuts in two.
func startsAsUTF8(sample []byte) bool {
	for cut := range min(utf8.UTFMax, len(sample)) {
		if end := len(sample) - cut; utf8.Valid(sample[:end]) && !utf8.FullRune(sample[end:]) {
			return true
		}
	}
	return false
}

// binaryKind names a file that is no text at all, so that its bytes are not counted as lines.
func binaryKind(sample []byte) string {
	firstLine := sample
	if end := bytes.IndexAny(sample, "\r\n"); end >= 0 {
		firstLine = sample[:end]
	}
	switch {
	case bytes.HasPrefix(sample, []byte("PK\x03\x04")):
		return "a ZIP archive or an Excel workbook"
	case bytes.HasPrefix(sample, []byte(parquetMagic+"\x15")):
		return "Parquet packed in gzip"
	case bytes.HasPrefix(bytes.TrimSpace(sample), []byte("<")):
		return "HTML or XML"
	case bytes.ContainsFunc(firstLine, func(r rune) bool { return r < '\t' }):
		return "binary data"
	}
	return ""
}
