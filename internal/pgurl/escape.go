package pgurl

import (
	"errors"
	"strings"
)

var errMalformed = errors.New("the PostgreSQL URL is malformed; write characters such as / # ? @ % & = and spaces in a password or a parameter as %2F %23 %3F %40 %25 %26 %3D %20")

// escape escapes each @ in the user's name and password. The driver, like libpq, ends those at the first @, and would
// look the rest up as a host. It refuses a URL in which a bare /, ? or # leaves the password's end in doubt.
func escape(databaseURL string) (string, error) {
	scheme, rest, _ := strings.Cut(databaseURL, "://")
	beforeFragment, fragment, _ := strings.Cut(rest, "#")
	beforeQuery, query, _ := strings.Cut(beforeFragment, "?")
	authority, path, hasPath := strings.Cut(beforeQuery, "/")
	if strings.Contains(path+fragment, "@") {
		return "", errMalformed
	}
	// An @ among the parameters may be the one that ends a password, and not a part of a value such as user=ann@example.
	if strings.Contains(query, "@") && (!hasPath || mayHoldPassword(authority)) {
		return "", errMalformed
	}
	extra := max(strings.Count(authority, "@")-1, 0)
	return scheme + "://" + strings.Replace(rest, "@", "%40", extra), nil
}

// mayHoldPassword reports whether there is a password, or a port that may be the beginning of one.
func mayHoldPassword(authority string) bool {
	if end := strings.LastIndex(authority, "@"); end >= 0 {
		return strings.Contains(authority[:end], ":")
	}
	return strings.Contains(authority, ":")
}
