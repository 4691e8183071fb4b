package unlike

import (
	"fmt"
	"math/big"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"
)

// meaning is a set of values that each of several column types can hold exactly.
type meaning struct {
	types  []string
	values []string

	// key spells the nth value of a key. It is nil for a meaning that is never one.
	key func(n int) string

	// normal spells alike all that the engines print for one value. It returns other text as it is.
	normal func(text string) string
}

var (
	integer = &meaning{
		types:  []string{"integer", "bigint", "numeric(12, 0)", "numeric(14, 2)", "varchar(20)"},
		values: []string{"0", "1", "-1", "42", "2147483647"},
		key:    strconv.Itoa,
		normal: normalNumber,
	}
	decimal = &meaning{
		types:  []string{"numeric(12, 2)", "numeric(16, 5)", "double precision"},
		values: []string{"0", "0.1", "-12.5", "19.99", "1000000"},
		normal: normalNumber,
	}
	text = &meaning{
		types:  []string{"varchar(40)", "text"},
		values: []string{"", "a", "A", "a ", "NULL", "it's", `back\slash`, "Сверка", "😀", "1.0"},
		normal: verbatim,
	}
	code = &meaning{
		types:  []string{"varchar(20)", "varchar(40)", "char(12)"},
		values: []string{"x", "y"},
		key:    func(n int) string { return fmt.Sprintf("ключ,%d", n) },
		normal: func(text string) string { return strings.TrimRight(text, " ") },
	}
	boolean = &meaning{
		types:  []string{"boolean", "smallint"},
		values: []string{"0", "1"},
		normal: strings.NewReplacer("true", "1", "false", "0").Replace,
	}
	day = &meaning{
		types:  []string{"date", "{clock}"},
		values: []string{"1999-12-31", "2024-02-29", "2026-09-15"},
		key: func(n int) string {
			return time.Date(2026, time.January, n, 0, 0, 0, 0, time.UTC).Format(time.DateOnly)
		},
		normal: normalMoment,
	}
	moment = &meaning{
		types:  []string{"{clock}", "{instant}"},
		values: []string{"2026-03-29 02:30:00", "2026-09-15 10:00:00.25", "2026-09-15 10:00:00.250001"},
		normal: normalMoment,
	}
	uuid = &meaning{
		types:  []string{"{uuid}", "varchar(36)"},
		values: []string{"00000000-0000-0000-0000-000000000000", "a1b2c3d4-0000-4000-8000-00000000beef"},
		key:    func(n int) string { return fmt.Sprintf("a1b2c3d4-0000-4000-8000-%012x", n) },
		normal: strings.ToLower,
	}
	document = &meaning{
		types:  []string{"{json}"},
		values: []string{`{}`, `[1, 2]`, `[2, 1]`, `{"b": null, "a": "я"}`},
		normal: normalJSON,
	}
	binary = &meaning{
		types:  []string{"{bytes}"},
		values: []string{"", "00", "ff00fe"}, // in hexadecimal
		normal: strings.ToLower,
	}

	keyMeanings = []*meaning{integer, integer, code, uuid, day}
	allMeanings = []*meaning{integer, decimal, text, text, code, boolean, day, moment, uuid, document, binary}
)

func verbatim(text string) string { return text }

func normalNumber(text string) string {
	number, ok := new(big.Rat).SetString(text)
	if !ok {
		return text
	}
	return number.RatString()
}

func normalMoment(text string) string {
	for _, layout := range []string{time.DateOnly, time.DateTime, time.DateTime + "Z07", time.DateTime + "Z07:00", time.RFC3339} {
		if parsed, err := time.Parse(layout, text); err == nil {
			return parsed.UTC().Format(time.RFC3339Nano)
		}
	}
	return text
}

func normalJSON(text string) string {
	value := jsontext.Value(text)
	if err := value.Canonicalize(); err != nil {
		return text
	}
	return string(value)
}
