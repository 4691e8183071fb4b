package sqlbase

import (
	"bytes"
	"database/sql/driver"
	"encoding/hex"
	"errors"
	"strings"
)

// unreadable begins what OrFail selects in place of a value. The reason follows.
const unreadable = "\xff\xfeunreadable: "

var unreadableSQL = "x'" + hex.EncodeToString([]byte(unreadable))

// OrFail guards a Select that gives bytes, but NULL where the server cannot work them out. The query then fails with
// the reason, so that a value is never taken for NULL.
func OrFail(selected Template, reason string) Template {
	failure := Template(unreadableSQL + hex.EncodeToString([]byte(reason)) + "'")
	return "CASE WHEN $ IS NOT NULL THEN COALESCE(" + selected + ", " + failure + ") END"
}

// failingIfUnreadable returns each, made to fail at a value that OrFail put in a query's result.
func failingIfUnreadable(query string, each func([]driver.Value) error) func([]driver.Value) error {
	if !strings.Contains(query, unreadableSQL) {
		return each
	}
	return func(values []driver.Value) error {
		for _, v := range values {
			data, _ := v.([]byte)
			if reason, failed := bytes.CutPrefix(data, []byte(unreadable)); failed {
				return errors.New(string(reason))
			}
		}
		return each(values)
	}
}
