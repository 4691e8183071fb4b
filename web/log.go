package web

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/labstack/echo/v4"

	"sverka/internal/broker/links"
	"sverka/internal/protocol"
	"sverka/web/locale"
)

func (h console) log(c echo.Context, key protocol.LinkKey) error {
	page, err := h.Links.Log(contextOf(c), key, paging(c))
	if err != nil {
		return err
	}
	return render(c, logPage(key, page))
}

func (h console) loggedDecision(c echo.Context, key protocol.LinkKey) error {
	page, err := h.Reconcile.DecidedBy(contextOf(c), c.Param("id"), paging(c))
	if err != nil {
		return err
	}
	return render(c, loggedDecisionPage(key, page))
}

// logDetail translates an entry's line, which is stored in English, piece by piece. Names and comments stay as they are.
func logDetail(l *locale.Locale, entry protocol.LinkLogEntry) string {
	switch {
	case entry.Action == links.ActionDecision:
		return decisionDetail(l, entry.Detail)
	case l.Code == "en":
		return entry.Detail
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
