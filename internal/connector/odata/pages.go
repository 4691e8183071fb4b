package odata

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// all gives every row that meets filter exactly once, or fails.
//
// 1C cannot compare keys, so pages go by $skip, and a write during the read moves rows across their edges. Counting is
// not enough to see that: one delete and one insert lose a row and keep the count. So each page starts at the last row
// of the page before, which must still be there.
func (q *query) all(ctx context.Context, filter string, yield func(object) error) error {
	expected, err := q.count(ctx, filter)
	if err != nil {
		return err
	}
	p := pager{query: q, filter: filter, size: q.pageSize, seen: make(map[rowID]struct{}, min(expected, 1<<20))}
	for {
		page, full, err := p.next(ctx)
		if err != nil {
			return err
		}
		for _, o := range page {
			if err := yield(o); err != nil {
				return err
			}
		}
		if len(page) == 0 || !full && len(p.seen) >= expected {
			break
		}
	}
	after, err := q.count(ctx, filter)
	if err == nil && (len(p.seen) != expected || after != expected) {
		return q.shifted("1C counted %d rows, gave %d, and then counted %d", expected, len(p.seen), after)
	}
	return err
}

func (q *query) count(ctx context.Context, filter string) (int, error) {
	body, err := q.get(ctx, options("$filter", filter), q.set.table.Name, "$count")
	if err != nil {
		return 0, err
	}
	n, err := strconv.Atoi(string(body))
	if err != nil || n < 0 {
		return 0, fmt.Errorf("1C's count of %s is not a number", q.set.table.Name)
	}
	return n, nil
}

func (q *query) shifted(format string, args ...any) error {
	return fmt.Errorf("%s changed while it was being read (%s), so rows may have been missed; run again, or narrow it with a where in --config",
		q.set.table.Name, fmt.Sprintf(format, args...))
}

type rowID [16]byte

// pager is one pass over a set.
type pager struct {
	*query
	filter string
	size   int
	seen   map[rowID]struct{}
	last   rowID
}

// next gives the rows of the next page that are new, and whether the page was as long as asked.
func (p *pager) next(ctx context.Context) (fresh []object, full bool, err error) {
	page, err := p.request(ctx)
	if err != nil {
		return nil, false, err
	}
	full = len(page) >= p.size
	if len(p.seen) > 0 {
		if len(page) == 0 || p.id(page[0]) != p.last {
			return nil, false, p.shifted("row %d is no longer in its place", len(p.seen))
		}
		page = page[1:]
	}
	for _, o := range page {
		p.last = p.id(o)
		if _, again := p.seen[p.last]; again {
			return nil, false, p.shifted("a row came twice")
		}
		p.seen[p.last] = struct{}{}
	}
	return page, full, nil
}

// request shrinks the page while it fails: $top counts objects, and one of them can weigh megabytes.
func (p *pager) request(ctx context.Context) ([]object, error) {
	// A composite field sorts by its type too, which is no field of its own to 1C.
	order := slices.DeleteFunc(slices.Clone(p.set.table.Key), func(field string) bool {
		return strings.HasSuffix(field, typeSuffix) && p.set.isComposite(strings.TrimSuffix(field, typeSuffix))
	})
	for {
		page, err := p.list(ctx, "$filter", p.filter, "$orderby", strings.Join(order, ","),
			"$top", strconv.Itoa(p.size), "$skip", strconv.Itoa(max(0, len(p.seen)-1)))
		if !maybeTooHeavy(err) || p.size == smallestPage {
			return page, err
		}
		p.size = max(smallestPage, p.size/4)
	}
}

func (p *pager) id(o object) rowID {
	var key []byte
	for _, field := range p.set.table.Key {
		key = append(append(key, o[field]...), 0)
	}
	sum := sha256.Sum256(key)
	return rowID(sum[:])
}
