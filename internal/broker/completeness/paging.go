package completeness

import "sverka/internal/protocol"

// pageOf cuts items, of which one more than size were asked for, down to a page.
func pageOf[T any](items []T, size int, key func(T) string) protocol.Page[T] {
	if len(items) <= size {
		return protocol.Page[T]{Items: items}
	}
	return protocol.Page[T]{Items: items[:size], NextCursor: protocol.CursorAfter(key(items[size-1]))}
}

func mapPage[T, U any](page protocol.Page[T], convert func(T) U) protocol.Page[U] {
	items := make([]U, len(page.Items))
	for i, item := range page.Items {
		items[i] = convert(item)
	}
	return protocol.Page[U]{Items: items, NextCursor: page.NextCursor}
}
