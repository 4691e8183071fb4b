package client

import (
	"context"
	"iter"
	"maps"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"sverka/internal/protocol"
)

// pages reads a list to its end, in the largest pages unless the query names a limit. It ends at the first error.
func pages[T any](ctx context.Context, c *Client, path string, query url.Values) iter.Seq2[[]T, error] {
	return func(yield func([]T, error) bool) {
		next := url.Values{"limit": {strconv.Itoa(protocol.MaxLimit)}}
		maps.Copy(next, query)
		for {
			page, err := call[protocol.Page[T]](ctx, c, request{method: http.MethodGet, path: path, query: next})
			if !yield(page.Items, err) || err != nil || page.NextCursor == nil {
				return
			}
			next.Set("cursor", *page.NextCursor)
		}
	}
}

// all gathers a list that is known to be short.
func all[T any](list iter.Seq2[[]T, error]) ([]T, error) {
	var items []T
	for page, err := range list {
		if err != nil {
			return nil, err
		}
		items = append(items, page...)
	}
	return items, nil
}

// values makes a query of names and values by turns, leaving out the empty ones.
func values(pairs ...string) url.Values {
	query := url.Values{}
	for i := 0; i < len(pairs); i += 2 {
		if pairs[i+1] != "" {
			query.Add(pairs[i], pairs[i+1])
		}
	}
	return query
}

func seconds(d time.Duration) string {
	if d <= 0 {
		return ""
	}
	return strconv.FormatFloat(d.Seconds(), 'f', -1, 64)
}
