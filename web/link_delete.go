package web

import (
	"net/http"
	"strings"

	"github.com/labstack/echo/v4"

	"sverka/internal/protocol"
)

func (h console) confirmLinkDelete(c echo.Context, key protocol.LinkKey) error {
	link, err := h.Overview(contextOf(c), key)
	if err != nil {
		return err
	}
	return render(c, linkDeletePage(link))
}

// deleteLink wants the link's source typed into the form.
func (h console) deleteLink(c echo.Context, key protocol.LinkKey) error {
	err := refuse(http.StatusUnprocessableEntity, "refused.type_source")
	if strings.TrimSpace(c.FormValue("source")) == strings.TrimSpace(key.SourceID) {
		err = h.DeleteLink(contextOf(c), key)
	}
	if err != nil {
		return sendBack(c, err, linkAt("/delete", key), func() error { return h.confirmLinkDelete(c, key) })
	}
	return done(c, at("/"), "done.link_deleted")
}
