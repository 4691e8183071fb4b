package web

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"sverka/internal/broker/links"
	"sverka/internal/protocol"
	"sverka/web/locale"
)

// logDetail translates an entry's line, which is stored in English, piece by piece. Names and comments stay as they are.
func logDetail(l *locale.Locale, entry protocol.LinkLogEntry) string {
	switch {
	case l.Code == "en":
		return entry.Detail
	case entry.Action == links.ActionDecision:
		return decisionDetail(l, entry.Detail)
	}
	pieces := strings.Split(entry.Detail, "; ")
	for i, piece := range pieces {
		pieces[i], _ = l.Message(piece)
	}
	return strings.Join(pieces, "; ")
}

// decisionLine reads "approve: extra Order 17, extra Order 18 and 40 more. Test data".
var decisionLine = regexp.MustCompile(`(?s)^(approve|accept|reset): (.*?)(?: and (\d+) more)?(\. .*)?$`)

func decisionDetail(l *locale.Locale, line string) string {
	parts := decisionLine.FindStringSubmatch(line)
	if parts == nil {
		return line
	}
	decision, more, comment := parts[1], parts[3], parts[4]
	objects := strings.Split(parts[2], ", ")
	for i, object := range objects {
		if kind, name, _ := strings.Cut(object, " "); slices.Contains(protocol.Kinds(), protocol.Kind(kind)) {
			objects[i] = name + " (" + strings.ToLower(l.Text("kind."+kind)) + ")"
		}
	}
	line = l.Text("event."+decision) + ": " + strings.Join(objects, ", ")
	if n, err := strconv.ParseInt(more, 10, 64); err == nil {
		line += " " + l.Count("list.more", n)
	}
	return line + comment
}
