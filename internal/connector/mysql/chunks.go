package mysql

import (
	"fmt"
	"strings"

	"sverka/internal/connector/sqlbase"
	"sverka/internal/row"
)

// chunkSQL is a sqlbase.ChunkSQL. A chunk's hash is made of the sums of its rows' SHA-256.
//
// A function whose result would pass max_allowed_packet gives NULL and no error. So no step takes NULL for a value:
// it spreads to the row's hash, and the chunk is reported as unknown.
type chunkSQL struct{}

func (chunkSQL) Probe(bytes int) string {
	return fmt.Sprintf("SELECT REPEAT(REPEAT(x'78', 1024), %d)", bytes/1024)
}

// Encoding leaves out what does not change the meaning of the bytes, such as a string's greatest length.
func (chunkSQL) Encoding(column *sqlbase.Column) string {
	t := column.Details.(*columnType)
	switch {
	case t.isString() || t.name == "enum" || t.name == "set":
		return "string in " + t.charset
	case strings.HasSuffix(t.name, "int") && t.notation() != row.Zerofill:
		return "integer"
	default:
		return t.full
	}
}

func (chunkSQL) KeyHash(key []*sqlbase.Column) string {
	parts := make([]string, len(key))
	for i, column := range key {
		parts[i] = sqlbase.Template(asBytes).Of(dialect.Quote(column.Name))
	}
	return "CRC32(CONCAT_WS(x'2c', " + strings.Join(parts, ", ") + "))"
}

// HasBit spells the bytes out. A parameter would be text, which the server converts anew for every row.
func (chunkSQL) HasBit(bits []byte, number string) string {
	return fmt.Sprintf("ASCII(SUBSTRING(x'%[1]x', (%[2]s >> 3) + 1, 1)) >> (%[2]s & 7) & 1", bits, number)
}

// Hashes works out each row's SHA-256 twice, for two sums of 64 bits. To do so once, the server would have to write
// every row's hash to a temporary table.
func (chunkSQL) Hashes(chunk string, columns []*sqlbase.Column) (head, tail string) {
	values := make([]string, len(columns))
	for i, column := range columns {
		values[i] = hashedValue(column)
	}
	hash := "SHA2(CONCAT(" + strings.Join(values, ", x'2c', ") + "), 256)"
	sum := func(from int) string {
		const belowAnySum = "-1000000000000000000000000000000"
		return fmt.Sprintf("SUM(IFNULL(CAST(CONV(SUBSTRING(%s, %d, 16), 16, 10) AS UNSIGNED), %s))", hash, from, belowAnySum)
	}
	head = fmt.Sprintf(`SELECT UNHEX(CONCAT(LPAD(HEX(chunk), 8, '0'), LPAD(HEX(IF(sum1 < 0 OR counted >> 32, 0, counted)), 8, '0'),
			LEFT(SHA2(CONCAT(sum1, ',', sum2), 256), 32)))
		FROM (SELECT %s AS chunk, COUNT(*) AS counted, %s AS sum1, %s AS sum2`, chunk, sum(1), sum(17))
	return head, " GROUP BY 1) AS chunks"
}

// hashedValue is an expression for a column's value as bytes, which cannot be confused with NULL or run into the next
// column's: either they hold no comma, or their length comes first.
func hashedValue(column *sqlbase.Column) string {
	t := column.Details.(*columnType)
	var value sqlbase.Template
	switch kind := t.kind(); {
	case kind == row.Float64:
		value = "CONCAT($, x'3a', $ - CONCAT($))" // MySQL may cut a double's text to a width, so what that loses is added
	case kind == row.Float32:
		value = "CAST($ + 0e0 AS BINARY)" // a FLOAT's own text has only six digits
	case kind == row.Number || kind == row.Time || kind.IsMoment():
		value = asBytes
	case strings.HasSuffix(t.name, "text") || strings.HasSuffix(t.name, "blob"):
		value = "CAST(SHA2($, 256) AS BINARY)" // it may be too long to be joined to the others
	default:
		value = "CONCAT(LENGTH(" + asBytes + "), x'3a', " + asBytes + ")"
	}
	if column.Nullable {
		value = "IF($ <=> NULL, x'4e', " + value + ")"
	}
	return value.Of(dialect.Quote(column.Name))
}
