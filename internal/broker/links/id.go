package links

import (
	"strconv"
	"strings"
)

// FormatID makes the public id of the n-th thing of a kind on a link, such as "disc-3-1042".
// The link is part of it, so that a route given only the id can check the caller's scope.
func FormatID(prefix string, linkID, n int64) string {
	return prefix + "-" + strconv.FormatInt(linkID, 10) + "-" + strconv.FormatInt(n, 10)
}

// ParseID undoes FormatID. It accepts only the very spelling that FormatID gives.
func ParseID(prefix, id string) (linkID, n int64, ok bool) {
	first, second, _ := strings.Cut(strings.TrimPrefix(id, prefix+"-"), "-")
	linkID, errLink := strconv.ParseInt(first, 10, 64)
	n, errN := strconv.ParseInt(second, 10, 64)
	if errLink != nil || errN != nil || n < 0 || FormatID(prefix, linkID, n) != id {
		return 0, 0, false
	}
	return linkID, n, true
}
