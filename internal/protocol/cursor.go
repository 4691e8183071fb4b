package protocol

import "strconv"

// Position reads the cursor of a list that is paged by an integer key. The first page begins at start.
func (p Paging) Position(start int64) (int64, error) {
	if p.Cursor == "" {
		return start, nil
	}
	position, err := strconv.ParseInt(p.Cursor, 10, 64)
	if err != nil || position < 0 {
		return 0, Invalid("cursor is not one that this list gave")
	}
	return position, nil
}

// Fetch is how many rows to read for PageOf: the one past the page tells that another page follows.
func (p Paging) Fetch() int32 { return int32(p.Size()) + 1 }

// PageOf makes a page of rows read in key order. item gives a row's item and its key.
func PageOf[R, T any](p Paging, rows []R, item func(R) (T, int64)) Page[T] {
	page := Page[T]{Items: make([]T, min(len(rows), p.Size()))}
	var last int64
	for i := range page.Items {
		page.Items[i], last = item(rows[i])
	}
	if len(rows) > len(page.Items) {
		page.NextCursor = new(strconv.FormatInt(last, 10))
	}
	return page
}
