package protocol

import (
	"strings"
	"unicode/utf8"
)

// CheckName refuses a name that is empty, too long, or holds NUL or invalid UTF-8.
func CheckName[S ~string](field string, name S) error {
	switch {
	case name == "":
		return Invalid("%s is required and cannot be empty", field)
	case len(name) > MaxNameBytes:
		return Invalid("%s is %d bytes long; the limit is %d", field, len(name), MaxNameBytes)
	}
	return CheckText(field, name)
}

// CheckOptionalName is CheckName for a name that may be absent.
func CheckOptionalName[S ~string](field string, name S) error {
	if name == "" {
		return nil
	}
	return CheckName(field, name)
}

// CheckText refuses free text that PostgreSQL cannot store.
func CheckText[S ~string](field string, text S) error {
	switch {
	case text == "":
	case strings.IndexByte(string(text), 0) >= 0:
		return Invalid("%s cannot hold a NUL character", field)
	case !utf8.ValidString(string(text)):
		return Invalid("%s is not valid UTF-8", field)
	}
	return nil
}

func checkCount(field string, n *int64) error {
	const most = 1<<53 - 1 // what every JSON client can hold exactly
	switch {
	case n == nil:
		return Invalid("%s is required", field)
	case *n < 0 || *n > most:
		return Invalid("%s must be between 0 and %d", field, int64(most))
	}
	return nil
}

func checkWhole(field string, n *int64) error {
	if n != nil && *n < 0 {
		return Invalid("%s cannot be negative", field)
	}
	return nil
}

func checkBulk[T any](field string, list []T) error {
	switch {
	case list == nil:
		return Invalid("%s is required", field)
	case len(list) > MaxReports:
		return Invalid("%s has %d entries; the limit is %d", field, len(list), MaxReports)
	}
	return nil
}

// validateEach names the first bad entry by its index.
func validateEach[T interface{ Validate() error }](field string, list []T) error {
	for i := range list {
		if err := list[i].Validate(); err != nil {
			return Invalid("%s[%d].%s", field, i, err)
		}
	}
	return nil
}
