package schemadiff

import (
	"cmp"
	"math"
	"regexp"
	"strconv"
	"strings"

	"sverka/internal/connector"
	"sverka/internal/row"
)

// declared is a column, and the engine in whose language its type is.
type declared struct {
	connector.Column
	engine string
}

// name returns the type as its engine spells it, and what it holds where that spelling would hide it.
func (d declared) name() string {
	if d.engine == "mysql" && d.Type.Kind == row.JSON && d.Native != "json" {
		return d.Native + " (JSON)"
	}
	return cmp.Or(d.Native, "untyped")
}

// typesDiffer wants the very same type of one engine. Across engines it wants the same meaning, and no less room.
func typesDiffer(source, target declared) bool {
	switch {
	case source.engine == "mysql" && target.engine == "mysql" && source.Type.Kind == row.JSON:
		return target.Type.Kind != row.JSON // MariaDB calls it longtext
	case source.engine == target.engine:
		return source.spelling() != target.spelling()
	case family(source.Type.Kind) != family(target.Type.Kind):
		return !standsFor(source, target) && !standsFor(target, source)
	case source.engine == "sqlite" || target.engine == "sqlite" || source.engine == "1c" || target.engine == "1c":
		return false // their declared sizes bound nothing
	}
	ours := source.room()
	theirs := target.room()
	return theirs.whole < ours.whole || theirs.fraction < ours.fraction || theirs.unsigned && !ours.unsigned
}

// displayWidth is the 11 of MySQL's int(11), which bounds nothing, and which MySQL 8 no longer shows.
var displayWidth = regexp.MustCompile(`^((?:tiny|small|medium|big)?int|year)\(\d+\)`)

func (d declared) spelling() string {
	spelling := d.Native
	if d.engine == "sqlite" {
		spelling = strings.ReplaceAll(strings.ToLower(spelling), " ", "")
	}
	return displayWidth.ReplaceAllString(spelling, "$1")
}

func family(kind row.Kind) row.Kind {
	switch kind {
	case row.Char:
		return row.Text
	case row.Float32:
		return row.Float64
	case row.Instant:
		return row.Timestamp
	default:
		return kind
	}
}

// standsFor reports whether a column is what its engine uses for a type that it lacks.
func standsFor(plain, rich declared) bool {
	own := family(plain.Type.Kind)
	switch lacked := family(rich.Type.Kind); {
	case plain.engine == "postgres":
		return false
	case plain.engine == "sqlite" && (plain.Native == "" || lacked == row.Number && own == row.Float64):
		return true
	case lacked == row.Bool:
		return own == row.Number || plain.Type.Notation == row.BitField
	case lacked == row.UUID:
		return own == row.Text || own == row.Bytes
	case lacked == row.Array, lacked == row.Range, lacked == row.Record:
		return own == row.Text || own == row.JSON
	default:
		return plain.engine == "sqlite" && own == row.Text && (lacked.IsMoment() || lacked == row.Time || lacked == row.JSON)
	}
}

// room is how much a type holds: characters, or digits before and after the point.
type room struct {
	whole, fraction float64
	unsigned        bool
}

var (
	typeSize    = regexp.MustCompile(`^([a-z ]+?)(?:\((\d+)(?:,(-?\d+))?\))?(?: with.*| unsigned.*)?$`)
	integerBits = map[string]float64{"tinyint": 8, "smallint": 16, "year": 16, "mediumint": 24, "int": 32, "integer": 32, "bigint": 64}
)

// room reads PostgreSQL's and MySQL's names. A type whose size it cannot tell has no bounds.
func (d declared) room() room {
	unbounded := room{whole: math.Inf(1), fraction: math.Inf(1), unsigned: strings.Contains(d.Native, " unsigned")}
	parts := typeSize.FindStringSubmatch(d.Native)
	if parts == nil {
		return unbounded
	}
	size, err := strconv.ParseFloat(parts[2], 64)
	hasSize := err == nil
	scale, _ := strconv.ParseFloat(parts[3], 64) // none is 0
	bits, isInteger := integerBits[parts[1]]
	switch kind := family(d.Type.Kind); {
	case isInteger && unbounded.unsigned:
		return room{whole: bits * math.Log10(2), unsigned: true}
	case isInteger:
		return room{whole: (bits - 1) * math.Log10(2)}
	case d.Type.Kind == row.Float32:
		return room{}
	case kind == row.Number && hasSize:
		return room{whole: size - scale, fraction: scale, unsigned: unbounded.unsigned}
	case kind == row.Text && hasSize:
		return room{whole: size}
	case kind == row.Text:
		return room{whole: math.Inf(1)}
	case (kind == row.Timestamp || kind == row.Time) && (hasSize || d.engine == "mysql"):
		return room{fraction: size}
	case kind == row.Timestamp || kind == row.Time:
		return room{fraction: 6}
	}
	return unbounded
}
