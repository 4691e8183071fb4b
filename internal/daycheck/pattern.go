package daycheck

import (
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"strings"
	"time"

	"sverka/internal/tabular"
)

// DefaultPattern has a folder a day and a file a key.
const DefaultPattern = "{date}/{key}.*"

const (
	dateToken     = "{date}"
	keyToken      = "{key}"
	snapshotToken = "{snapshot}"
	anyToken      = "*"
)

var patternToken = regexp.MustCompile(`\{[^{}/]*\}|\*|[^{*]+|\{`)

// pattern says where one day's parts lie. Letter case does not count, and no token crosses a slash.
type pattern struct {
	text  string
	dates []string // the day, in each spelling that a path may have
}

// reading is one way in which a path fits the pattern.
type reading struct {
	key, snapshot string
	end           int // of the last of the two in the path
}

func newPattern(text string, day time.Time) (pattern, error) {
	text = strings.TrimPrefix(text, "./")
	for _, token := range patternToken.FindAllString(text, -1) {
		if token[0] == '{' && token != dateToken && token != keyToken && token != snapshotToken {
			return pattern{}, fmt.Errorf("--pattern has %s; it takes {date}, {key}, {snapshot} and *", token)
		}
	}
	if !strings.Contains(text, keyToken) || !fs.ValidPath(text) {
		return pattern{}, fmt.Errorf("--pattern must be a path under the folder that has {key} in it, such as %s", DefaultPattern)
	}
	return pattern{text: text, dates: []string{day.Format(time.DateOnly), day.Format("20060102"), day.Format("02.01.2006")}}, nil
}

func (p pattern) hasSnapshot() bool { return strings.Contains(p.text, snapshotToken) }

// admits says whether name fits one level of the pattern.
func (p pattern) admits(level, name string) (fits bool) {
	p.read(patternToken.FindAllString(level, -1), name, 0, reading{}, func(reading) { fits = true })
	return fits
}

// match finds the key and snapshot in a path. Of several readings it prefers one with a key of the roster, then one that
// leaves the extension alone, then the longest key: so "St. Ives.csv" is St. Ives, and "A.resent.csv" is A.
func (p pattern) match(path string, roster keys) (best reading, ok bool) {
	stem := len(path) - len(tabular.Extension(path))
	var bestRank []int
	p.read(patternToken.FindAllString(p.text, -1), path, 0, reading{}, func(r reading) {
		rank := []int{0, min(0, stem-r.end), len(r.key), len(r.snapshot)}
		var listed bool
		r.key, listed = roster.resolve(r.key)
		if listed {
			rank[0] = 1
		}
		if slices.Compare(rank, bestRank) > 0 {
			best = r
			bestRank = rank
		}
	})
	return best, bestRank != nil
}

// read gives found every way in which path, from at, fits tokens.
func (p pattern) read(tokens []string, path string, at int, r reading, found func(reading)) {
	if len(tokens) == 0 {
		if at == len(path) {
			found(r)
		}
		return
	}
	literals := tokens[:1]
	switch token := tokens[0]; {
	case token == dateToken:
		literals = p.dates
	case token == keyToken && r.key != "":
		literals = []string{r.key}
	case token == snapshotToken && r.snapshot != "":
		literals = []string{r.snapshot}
	case token == keyToken || token == snapshotToken || token == anyToken:
		p.readWild(tokens, path, at, r, found)
		return
	}
	for _, literal := range literals {
		if end := at + len(literal); end <= len(path) && strings.EqualFold(path[at:end], literal) {
			p.read(tokens[1:], path, end, r, found)
		}
	}
}

func (p pattern) readWild(tokens []string, path string, at int, r reading, found func(reading)) {
	name, _, _ := strings.Cut(path[at:], "/")
	if tokens[0] == anyToken {
		p.read(tokens[1:], path, at, r, found)
	}
	for size := 1; size <= len(name); size++ {
		switch tokens[0] {
		case keyToken:
			r.key = name[:size]
			r.end = at + size
		case snapshotToken:
			r.snapshot = name[:size]
			r.end = at + size
		}
		p.read(tokens[1:], path, at+size, r, found)
	}
}
