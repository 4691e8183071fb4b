// Package charset turns the bytes of a user's file into UTF-8.
package charset

import (
	"bufio"
	"fmt"
	"io"
	"slices"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// sampleBytes is how much of a file the guess goes by, from its first byte that is not ASCII.
const sampleBytes = 256 << 10

// Decoder reads files in one encoding. The zero Decoder guesses each file's, and tells nobody.
type Decoder struct {
	named encoding.Encoding
	warn  func(message string)
}

// New returns a Decoder for the value of --encoding. Without a name it guesses, and calls warn for each file
// that it takes for Windows-1251.
func New(name string, warn func(message string)) (Decoder, error) {
	if name == "" {
		return Decoder{warn: warn}, nil
	}
	named, err := htmlindex.Get(name)
	if err != nil || named == encoding.Replacement {
		return Decoder{}, fmt.Errorf("--encoding %q is not known; use a name such as utf-8, windows-1252, windows-1251 or shift_jis", name)
	}
	return Decoder{named: named}, nil
}

// Reader returns a file's text. A byte order mark decides the encoding, and is dropped. The name is for the warning.
func (d Decoder) Reader(name string, raw io.Reader) io.Reader {
	if d.named != nil {
		return transform.NewReader(raw, unicode.BOMOverride(decoderOf(d.named)))
	}
	stream := bufio.NewReaderSize(raw, sampleBytes)
	start, _ := stream.Peek(len(utf8Mark)) // A failure comes again with the next read.
	if string(start) == utf8Mark {
		_, _ = stream.Discard(len(start))
		return stream
	}
	if order, ok := utf16Order(start); ok {
		return unicode.UTF16(order, unicode.UseBOM).NewDecoder().Reader(stream)
	}
	return &undecided{stream: stream, guessed: func() {
		if d.warn != nil {
			d.warn(name + " is not UTF-8, and is read as Windows-1251. That is a guess; name its encoding with --encoding, such as windows-1252")
		}
	}}
}

const utf8Mark = "\xef\xbb\xbf"

// decoderOf makes bytes that are not UTF-8 an error where UTF-8 was named: replacing them would make unlike texts alike.
func decoderOf(named encoding.Encoding) transform.Transformer {
	if named == unicode.UTF8 {
		return encoding.UTF8Validator
	}
	return named.NewDecoder()
}

// utf16Order knows UTF-16 by its mark, or by the high byte of a first letter that is Latin (0) or Cyrillic (4).
func utf16Order(start []byte) (order unicode.Endianness, ok bool) {
	switch {
	case len(start) < 2:
		return order, false
	case string(start[:2]) == "\xff\xfe" || start[0] != 0 && (start[1] == 0 || start[1] == 4):
		return unicode.LittleEndian, true
	case string(start[:2]) == "\xfe\xff" || start[1] != 0 && (start[0] == 0 || start[0] == 4):
		return unicode.BigEndian, true
	}
	return order, false
}

// isWindows1251 is the guess: all that is not UTF-8 is taken for that. It forgives a letter that a full sample cuts in two.
func isWindows1251(sample []byte) bool {
	if len(sample) == sampleBytes {
		for cut := 1; cut < utf8.UTFMax; cut++ {
			if end := len(sample) - cut; utf8.RuneStart(sample[end]) {
				return !utf8.Valid(sample[:end])
			}
		}
	}
	return !utf8.Valid(sample)
}

// undecided passes ASCII through, and guesses where the first other byte comes.
type undecided struct {
	stream  *bufio.Reader
	chosen  io.Reader
	guessed func()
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
	if sample, _ := u.stream.Peek(sampleBytes); isWindows1251(sample) {
		u.guessed()
		u.chosen = charmap.Windows1251.NewDecoder().Reader(u.stream)
	}
	return u.chosen.Read(p)
}
