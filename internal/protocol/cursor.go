package protocol

import (
	"encoding/base64"
	"strconv"
)

// ErrCursor refuses a cursor that cannot be read.
var ErrCursor = Invalid("cursor is not one that this list gave")

// CursorAfter is the cursor that goes on after a text key.
func CursorAfter(key string) *string { return new(base64.RawURLEncoding.EncodeToString([]byte(key))) }

// After reads a cursor that CursorAfter made. On the first page the key is empty.
func (p Paging) After() (key string, err error) {
	text, err := base64.RawURLEncoding.DecodeString(p.Cursor)
	if err != nil || CheckText("cursor", string(text)) != nil {
		return "", ErrCursor
	}
	return string(text), nil
}

// Position reads the cursor of a list that is paged by an integer key. The first page begins at start.
func (p Paging) Position(start int64) (int64, error) {
	if p.Cursor == "" {
		return start, nil
	}
	position, err := strconv.ParseInt(p.Cursor, 10, 64)
	if err != nil || position < 0 {
		return 0, ErrCursor
	}
	return position, nil
}

// Fetch is how many rows to read for PageOf: the one past the page tells that another page follows.
func (p Paging) Fetch() int32 { return int32(p.Size()) + 1 }

// PageOf makes a page of rows read in key order. item returns a row's item and its key.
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

// PageOfSlice pages a list that is put in order as a whole. The cursor is an offset.
func PageOfSlice[T any](p Paging, all []T) (Page[T], error) {
	offset, err := p.Position(0)
	rest := all[min(offset, int64(len(all))):]
	if len(rest) <= p.Size() {
		return Page[T]{Items: rest}, err
	}
	next := strconv.FormatInt(offset+int64(p.Size()), 10)
	return Page[T]{Items: rest[:p.Size()], NextCursor: &next}, err
}
