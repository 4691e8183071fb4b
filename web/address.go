package web

import (
	"context"
	"maps"
	"net/url"
	"path"
	"strings"

	"github.com/labstack/echo/v4"

	"sverka/internal/protocol"
)

// address is a URL of the console. Users' names go in the query, where any text is safe, never in the path.
type address struct {
	path  string
	query url.Values
	// anchor is the id of the element to open the page at.
	anchor string
}

func at(path string) address { return address{path: Root + path} }

func linkAt(path string, key protocol.LinkKey) address {
	return at(path).with("source_id", key.SourceID).with("target_id", key.TargetID)
}

func datasetAt(path string, key protocol.DayKey) address {
	return at(path).with("dataset", key.Dataset).with("date", string(key.Date))
}

// here is the page being shown.
func here(ctx context.Context) address { return addressOf(visitOf(ctx).url) }

func addressOf(u *url.URL) address { return address{path: u.Path, query: u.Query()} }

// with sets a parameter, or removes it if value is empty. a stays as it was.
func (a address) with(name, value string) address {
	query := url.Values{}
	maps.Copy(query, a.query)
	query.Set(name, value)
	if value == "" {
		query.Del(name)
	}
	a.query = query
	return a
}

// at opens the page at the element with that id.
func (a address) at(anchor string) address {
	a.anchor = anchor
	return a
}

// narrowed is with for a filter: another list starts at its first page.
func (a address) narrowed(name, value string) address { return a.with(name, value).with("cursor", "") }

// on keeps the query and changes the page.
func (a address) on(path string) address { return address{path: Root + path, query: a.query} }

func (a address) url() *url.URL {
	return &url.URL{Path: a.path, RawQuery: a.query.Encode(), Fragment: a.anchor}
}

func (a address) String() string { return a.url().String() }

// localAddress reads an address that a visitor sent. Whatever does not lead to a page of the console becomes the overview.
func localAddress(text string) address {
	u, err := url.Parse(text)
	if err != nil || u.Scheme != "" || u.Host != "" || !strings.HasPrefix(path.Clean(u.Path), Root+"/") {
		return at("/")
	}
	return address{path: path.Clean(u.Path), query: u.Query()}
}

// pageSize is the length of every list.
const pageSize = 50

func paging(c echo.Context) protocol.Paging {
	return protocol.Paging{Cursor: c.QueryParam("cursor"), Limit: pageSize}
}

// pageOfSlice pages a list that a layer gives whole.
func pageOfSlice[T any](c echo.Context, all []T) (protocol.Page[T], error) {
	return protocol.PageOfSlice(paging(c), all)
}
