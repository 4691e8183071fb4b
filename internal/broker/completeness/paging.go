package completeness

import (
	"encoding/base64"

	"sverka/internal/protocol"
)

var errCursor = protocol.Invalid("cursor is not one that this list gave out")

// keyAfter is the last key of the previous page, or "" on the first.
func keyAfter(paging protocol.Paging) (string, error) {
	key, err := base64.RawURLEncoding.DecodeString(paging.Cursor)
	if err != nil || protocol.CheckText("cursor", string(key)) != nil {
		return "", errCursor
	}
	return string(key), nil
}

// pageOf cuts items, of which one more than size were asked for, down to a page.
func pageOf[T any](items []T, size int, key func(T) string) protocol.Page[T] {
	if len(items) <= size {
		return protocol.Page[T]{Items: items}
	}
	cursor := base64.RawURLEncoding.EncodeToString([]byte(key(items[size-1])))
	return protocol.Page[T]{Items: items[:size], NextCursor: &cursor}
}

func mapPage[T, U any](page protocol.Page[T], convert func(T) U) protocol.Page[U] {
	items := make([]U, len(page.Items))
	for i, item := range page.Items {
		items[i] = convert(item)
	}
	return protocol.Page[U]{Items: items, NextCursor: page.NextCursor}
}
