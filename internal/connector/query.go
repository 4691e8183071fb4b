package connector

import "strings"

// Subquery puts a user's SELECT in parentheses. It may end in a semicolon, or in a comment.
func Subquery(query string) string { return "(" + strings.TrimRight(query, "; \t\r\n") + "\n)" }
