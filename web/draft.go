package web

import (
	"net/http"
	"net/url"
	"strings"

	"github.com/labstack/echo/v4"
)

// A form that comes after its sign-in has ended changes nothing. What was typed into it is kept as a draft,
// and fills the same form once the visitor is back. It is never sent on their behalf.
const (
	draftField = "draft"
	// resumeParameter asks a page to show the draft.
	resumeParameter = "resume"
)

// draftOf encodes a form less its secrets. A form from another site gives no draft, so that it cannot put words in ours.
func draftOf(r *http.Request) string {
	if new(http.CrossOriginProtection).Check(r) != nil {
		return ""
	}
	typed := url.Values{}
	for name, values := range r.PostForm {
		if name != formTokenField && !strings.Contains(name, "password") {
			typed[name] = values
		}
	}
	return typed.Encode()
}

// formPage is the page that holds the form being sent.
func formPage(c echo.Context) address { return localAddress(c.Request().PostForm.Get(backField)) }

// keepDraft saves a draft, and returns the address at which page shows it.
func (h console) keepDraft(c echo.Context, session, draft string, page address) (address, error) {
	if draft == "" {
		return page, nil
	}
	return page.with(resumeParameter, "1"), h.Auth.SaveDraft(contextOf(c), session, draft)
}

func (h console) resumeDraft(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		ctx := contextOf(c)
		if !here(ctx).query.Has(resumeParameter) {
			return next(c)
		}
		v := visitOf(ctx)
		v.url = here(ctx).with(resumeParameter, "").url()
		draft, err := h.Auth.TakeDraft(ctx, cookie(c, sessionCookie))
		if err != nil {
			return err
		}
		if draft != "" {
			v.form, _ = url.ParseQuery(draft) // a damaged field stays empty
			v.refusal = &refusal{status: http.StatusOK, message: "refused.resumed"}
		}
		return next(c)
	}
}
