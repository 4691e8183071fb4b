// Package pgurl keeps a part of a password in a PostgreSQL URL from being taken for the host's name.
package pgurl

import (
	"errors"
	"net/url"
	"strings"
)

var errMalformed = errors.New("the PostgreSQL URL is malformed; write characters such as / # ? @ % in a password as %2F %23 %3F %40 %25")

// Escape escapes each @ in the user's name and password. The driver, like libpq, ends those at the first @, and would
// look the rest up as a host. Escape refuses a URL in which a bare /, ? or # leaves the password's end in doubt.
func Escape(databaseURL string) (string, error) {
	u, err := url.Parse(databaseURL)
	if err != nil || strings.Contains(u.EscapedPath()+u.EscapedFragment(), "@") {
		return "", errMalformed
	}
	if strings.Contains(u.RawQuery, "@") && mayHaveSpilt(u) {
		return "", errMalformed
	}
	if u.User == nil {
		return databaseURL, nil
	}
	scheme, rest, _ := strings.Cut(databaseURL, "://")
	authority := rest
	if end := strings.IndexAny(rest, "/?#"); end >= 0 {
		authority = rest[:end]
	}
	extra := strings.Count(authority, "@") - 1
	return scheme + "://" + strings.Replace(rest, "@", "%40", extra), nil
}

// mayHaveSpilt reports whether an @ among the parameters may be the one that ends a password, and not a part of a value
// such as user=ann@example.
func mayHaveSpilt(u *url.URL) bool {
	_, hasPassword := u.User.Password()
	portMayBePassword := u.User == nil && strings.Contains(u.Host, ":")
	return hasPassword || portMayBePassword || u.Path == ""
}
