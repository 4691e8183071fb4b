package main

import (
	"maps"
	"net/url"
	"strings"
)

// urlSettings returns what a database's URL says besides its address and its secrets: the user and the parameters.
// Either may change which rows are seen, so --resume keeps no result that was read with others.
func urlSettings(databaseURL string) string {
	base, query, _ := strings.Cut(databaseURL, "?")
	parameters, _ := url.ParseQuery(query) // the connector has accepted the URL
	maps.DeleteFunc(parameters, func(name string, _ []string) bool { return strings.Contains(name, "password") })
	user := ""
	if end := strings.LastIndex(base, "@"); end >= 0 {
		_, credentials, _ := strings.Cut(base[:end], "//")
		user, _, _ = strings.Cut(credentials, ":")
	}
	return user + "?" + parameters.Encode()
}
