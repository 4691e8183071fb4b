package reconcile

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"sverka/internal/protocol"
)

// oneOf accepts the known values, and none at all.
func oneOf[T ~string](field string, value T, known []T) error {
	if value != "" && !slices.Contains(known, value) {
		return protocol.Invalid("%s must be one of %v", field, known)
	}
	return nil
}

// nameSpan is the partition ids that lie between two bounds and match a LIKE pattern.
type nameSpan struct{ first, last, pattern string }

// lastOfAll sorts after any text that a name can go on with.
var lastOfAll = strings.Repeat(string(unicode.MaxRune), protocol.MaxNameBytes/4+1)

var pathToLike = strings.NewReplacer(`\`, `\\`, `%`, `\%`, `_`, `\_`, `*`, `%`)

func newNameSpan(exact, prefix, path string) (nameSpan, error) {
	span := nameSpan{first: prefix, last: prefix + lastOfAll, pattern: pathToLike.Replace(cmp.Or(path, "*"))}
	if exact != "" {
		span.first, span.last = max(span.first, exact), min(span.last, exact)
	}
	return span, cmp.Or(protocol.CheckOptionalName("partition_id", exact), protocol.CheckOptionalName("prefix", prefix),
		protocol.CheckOptionalName("path", path))
}

func (s nameSpan) isAll() bool { return s == nameSpan{"", lastOfAll, "%"} }

// searchPattern is a regular expression for the text in any letter case. It lists the cases itself,
// because what PostgreSQL would fold depends on the database's locale.
func searchPattern(text string) string {
	var pattern strings.Builder
	for _, r := range text {
		switch {
		case unicode.SimpleFold(r) != r:
			pattern.WriteString("[" + string(r))
			for other := unicode.SimpleFold(r); other != r; other = unicode.SimpleFold(other) {
				pattern.WriteRune(other)
			}
			pattern.WriteByte(']')
		case strings.ContainsRune(`\^$.|?*+()[]{}`, r):
			pattern.WriteString(`\` + string(r))
		default:
			pattern.WriteRune(r)
		}
	}
	return pattern.String()
}
