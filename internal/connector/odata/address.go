package odata

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

const (
	standardPath    = "/odata/standard.odata"
	defaultPageSize = 1000
	// smallestPage has room for one new row beside the one that repeats the page before.
	smallestPage = 2
)

// address is a parsed odata+https:// or odata+http:// URL.
type address struct {
	root     url.URL // ends in standardPath, and has no credentials
	user     *url.Userinfo
	pageSize int
	nulls    nulls
}

// nulls says which of 1C's empty values are read as NULL.
type nulls struct{ refs, dates bool }

func parseAddress(text string) (address, error) {
	u, err := url.Parse(strings.TrimPrefix(text, "odata+"))
	if err != nil || u.Hostname() == "" || u.Scheme != "http" && u.Scheme != "https" || strings.Contains(u.Path+u.RawQuery+u.Fragment, "@") {
		return address{}, errors.New("the 1C URL must read odata+https://USER:PASSWORD@HOST/BASE; write / # ? @ % in a password as %2F %23 %3F %40 %25")
	}
	path := strings.TrimSuffix(strings.TrimRight(u.Path, "/"), standardPath) + standardPath
	a := address{root: url.URL{Scheme: u.Scheme, Host: u.Host, Path: path}, user: u.User, pageSize: defaultPageSize, nulls: nulls{refs: true}}
	parameters := u.Query()
	for _, name := range slices.Sorted(maps.Keys(parameters)) {
		values := parameters[name]
		if err := a.set(name, values[len(values)-1]); err != nil {
			return address{}, err
		}
	}
	return a, nil
}

func (a *address) set(name, value string) (err error) {
	switch name {
	case "page_size":
		a.pageSize, err = strconv.Atoi(value)
		if err != nil || a.pageSize < smallestPage {
			return fmt.Errorf("page_size in the 1C URL must be a number, at least %d", smallestPage)
		}
	case "null":
		choices := map[string]nulls{"none": {}, "refs": {refs: true}, "dates": {dates: true}, "refs,dates": {refs: true, dates: true}}
		var known bool
		a.nulls, known = choices[value]
		if !known {
			return errors.New(`null in the 1C URL must be "refs", "dates", "refs,dates" or "none"`)
		}
	case "allowedOnly":
		return errors.New("allowedOnly is not possible: the rows that it hides would look deleted. Use a 1C user who may read every row")
	default:
		return fmt.Errorf("the 1C URL takes page_size and null, not %q", name)
	}
	return nil
}

// Identity is the host, port and base that a URL names, without connecting.
func Identity(text string) (string, error) {
	a, err := parseAddress(text)
	if err != nil {
		return "", err
	}
	port := cmp.Or(a.root.Port(), map[string]string{"http": "80", "https": "443"}[a.root.Scheme])
	return net.JoinHostPort(strings.ToLower(a.root.Hostname()), port) + strings.TrimSuffix(a.root.Path, standardPath), nil
}
