package mysql

import (
	"database/sql/driver"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"sverka/internal/connector/sqlbase"
	"sverka/internal/row"
)

const asBytes = "CAST($ AS BINARY)"

// undefinedAsBytes reads a legacy character set. A code that Unicode lacks would be read as "?", and equal one, so a
// value with such a code is given as its bytes, after row.UndefinedCode.
//
// The text's own question marks are replaced by a letter, which takes linear time and keeps the length. CAST is avoided,
// as it gives NULL for UTF-8 that is longer than max_allowed_packet.
const undefinedAsBytes = "CASE SIGN(LOCATE(x'3f', CONVERT(CONVERT(REPLACE($, '?', 'x') USING utf8mb4) USING binary))) " +
	"WHEN 0 THEN CONVERT(" + asText + " USING binary) WHEN 1 THEN CONCAT(x'ff', " + asBytes + ") END"

func textCodec(t *columnType, as row.Kind) sqlbase.Codec {
	codec := sqlbase.Codec{
		Exact:     t.charset == "utf8mb4" || t.charset == "utf8mb3",
		Spellings: as != row.Text && (as != row.Char || t.name != "char"),
	}
	if t.charset != "" && t.charset != "binary" {
		// Without this, text that the column's character set lacks is an error and not simply absent.
		codec.Operand = sqlbase.Template("CONVERT(" + asText + " USING " + t.charset + ") COLLATE " + t.collation)
		codec.Strictly = asBytes
		if t.charset != "utf8mb4" {
			codec.Assign = asText // so that the error names the column
		}
	}
	codec.Write = func(text string) (driver.Value, error) {
		tooLong := func() bool {
			if strings.HasSuffix(t.name, "text") && codec.Exact { // its limit is in bytes
				return len(text) > t.bytes
			}
			return t.length > 0 && len(text) > t.length && utf8.RuneCountInString(text) > t.length
		}
		if t.name == "char" || as == row.Char && tooLong() {
			text = strings.TrimRight(text, " ")
		}
		switch {
		case !utf8.ValidString(text):
			return nil, errors.New("it is not valid UTF-8")
		case tooLong(): // the server would cut trailing spaces without a word
			return nil, errors.New("it is too long")
		}
		return []byte(text), nil
	}
	return codec
}

// memberCodec serves ENUM and SET. The server would take a member in another letter case, or a member's number.
func memberCodec(t *columnType, as row.Type) sqlbase.Codec {
	codec := textCodec(t, as.Kind)
	members := parseMembers(t.full)
	codec.Exact = false
	codec.EmptyIfLax = t.name == "enum" && !slices.Contains(members, "") // what a lax session makes of an unknown member
	codec.Order = "CONCAT($)"                                            // the column itself sorts by the members' numbers
	canonical := func(text string) string { return row.Canonical(as, row.Value{Text: text}).Text }
	isArray := t.name == "set" && as.Kind == row.Array
	if isArray {
		codec.Read = func(v driver.Value) driver.Value { return arrayOf(sqlbase.Spell(v)) }
	}
	codec.Write = func(text string) (driver.Value, error) {
		chosen := []string{text}
		if isArray {
			chosen = elementsOf(canonical(text))
		} else if t.name == "set" {
			chosen = strings.FieldsFunc(text, func(r rune) bool { return r == ',' })
		}
		if strings.Contains(t.full, "?") {
			return []byte(strings.Join(chosen, ",")), nil // the catalog may have lost a member's emoji; reading back tells
		}
		kept := slices.DeleteFunc(slices.Clone(members), func(member string) bool {
			return !slices.ContainsFunc(chosen, func(wanted string) bool {
				return member == wanted || !isArray && canonical(member) == canonical(wanted)
			})
		})
		if t.name == "enum" && len(kept) > 1 { // several members mean the same, as 1 and true do
			kept = []string{kept[max(0, slices.Index(kept, text))]}
		}
		if len(kept) < len(chosen) {
			return nil, errors.New("it is not among the members")
		}
		return []byte(strings.Join(kept, ",")), nil
	}
	return codec
}

// parseMembers reads the list of enum('a','b') or set('a','b'), as information_schema spells it.
func parseMembers(columnType string) []string {
	unescape := strings.NewReplacer("''", "'", `\\`, `\`, `\n`, "\n", `\r`, "\r", `\0`, "\x00")
	var members []string
	start := -1
	for i := 0; i < len(columnType); i++ {
		switch {
		case columnType[i] != '\'':
		case start < 0:
			start = i + 1
		case strings.HasPrefix(columnType[i:], "''"):
			i++
		default:
			members = append(members, unescape.Replace(columnType[start:i]))
			start = -1
		}
	}
	return members
}

// arrayOf spells a SET as PostgreSQL spells an array.
func arrayOf(set string) string {
	if set == "" {
		return "{}"
	}
	return `{"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, ",", `","`).Replace(set) + `"}`
}

// elementsOf reverses arrayOf. It misreads an element with a comma, which no SET can hold and which is then refused.
func elementsOf(array string) []string {
	elements := strings.FieldsFunc(strings.TrimSuffix(strings.TrimPrefix(array, "{"), "}"), func(r rune) bool { return r == ',' })
	for i, element := range elements {
		if len(element) > 1 && element[0] == '"' {
			elements[i] = strings.NewReplacer(`\\`, `\`, `\"`, `"`).Replace(element[1 : len(element)-1])
		}
	}
	return elements
}

// jsonCodec serves MySQL's JSON, which keeps a number as a 64-bit integer or a double.
func jsonCodec() sqlbase.Codec {
	anyJSON := []jsontext.Options{jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)}
	return sqlbase.Codec{
		Operand: "CAST(" + asText + " AS JSON)", Strictly: asBytes, Spellings: true,
		Write: func(text string) (driver.Value, error) {
			if !jsontext.Value(text).IsValid(anyJSON...) || !utf8.ValidString(text) {
				return nil, errors.New("it is not valid JSON")
			}
			decoder := jsontext.NewDecoder(strings.NewReader(text), anyJSON...)
			for {
				token, err := decoder.ReadToken()
				if errors.Is(err, io.EOF) {
					return []byte(text), nil
				} else if err != nil {
					return nil, err
				}
				if token.Kind() == '0' && !jsonKeeps(token.String()) {
					return nil, fmt.Errorf("its number %.40s would be rounded", token.String())
				}
			}
		},
	}
}

func jsonKeeps(digits string) bool {
	if _, err := integer(digits); err == nil {
		return true
	}
	double, err := strconv.ParseFloat(digits, 64)
	return err == nil && sqlbase.Canonical(row.Number, digits) == sqlbase.Canonical(row.Number, sqlbase.Spell(double))
}
