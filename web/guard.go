package web

import (
	"cmp"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"io"
	"net/http"
	"net/url"
	"time"

	"github.com/labstack/echo/v4"

	"sverka/internal/broker/admission"
	"sverka/internal/protocol"
)

const contentSecurityPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; " +
	"connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"

const (
	formTokenField = "csrf"
	// backField names the page that holds a form.
	backField    = "back"
	maxFormBytes = 4 << 20
)

// formMemory is apart from the API's budget, since a form is read before anyone has signed in.
var formMemory = admission.NewBudget(8*maxFormBytes, 10*time.Second)

func secureHeaders(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		header := c.Response().Header()
		header.Set("Content-Security-Policy", contentSecurityPolicy)
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Referrer-Policy", "same-origin")
		header.Set("Cache-Control", "no-store")
		return next(c)
	}
}

// readForm parses a form, and works out the token of this browser's pages.
// The token depends on the session too, so planting a visitor cookie does not forge it.
func readForm(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		visitor := cookie(c, visitorCookie)
		if visitor == "" {
			visitor = rand.Text()
			setCookie(c, visitorCookie, visitor, 0)
		}
		mac := hmac.New(sha256.New, []byte(visitor))
		mac.Write([]byte(cookie(c, sessionCookie)))
		token := hex.EncodeToString(mac.Sum(nil))
		visitOf(contextOf(c)).formToken = token

		r := c.Request()
		if !isForm(c) {
			return next(c)
		}
		share := formMemory.NewShare()
		defer share.Release()
		r.Body = http.MaxBytesReader(c.Response(), io.NopCloser(share.Reader(r.Context(), r.Body)), maxFormBytes)
		err := r.ParseForm()
		if protocol.IsBusy(err) {
			return err
		}
		if err != nil {
			return refuse(http.StatusBadRequest, "refused.unreadable")
		}
		return next(c)
	}
}

func isForm(c echo.Context) bool {
	method := c.Request().Method
	return method != http.MethodGet && method != http.MethodHead
}

// checkFormToken refuses a change that does not carry the token of this browser's pages.
func (h console) checkFormToken(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		v := visitOf(contextOf(c))
		if !isForm(c) || hmac.Equal([]byte(c.Request().PostForm.Get(formTokenField)), []byte(v.formToken)) {
			return next(c)
		}
		page, err := h.keepDraft(c, cookie(c, sessionCookie), draftOf(c.Request()), formPage(c))
		if err != nil {
			return err
		}
		return &refusal{status: http.StatusForbidden, message: "refused.stale_form", back: &page}
	}
}

func (h console) requireSignIn(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		principal, err := h.Auth.Session(contextOf(c), cookie(c, sessionCookie))
		if protocol.StatusOf(err) == http.StatusUnauthorized {
			return askToSignIn(c)
		}
		if err != nil {
			return err
		}
		visitOf(contextOf(c)).who = principal
		return next(c)
	}
}

func askToSignIn(c echo.Context) error {
	if isForm(c) {
		v := visitOf(contextOf(c))
		v.url = at("/sign-in").with("back", formPage(c).String()).url()
		v.form = url.Values{draftField: {draftOf(c.Request())}}
		v.refusal = &refusal{status: http.StatusUnauthorized, message: "refused.signed_out"}
		return render(c, signInPage())
	}
	signIn := at("/sign-in").with("back", c.Request().URL.RequestURI())
	if isPartial(c) {
		// A plain redirect would put the sign-in form inside a table.
		c.Response().Header().Set("HX-Redirect", signIn.String())
		return c.NoContent(http.StatusUnauthorized)
	}
	return c.Redirect(http.StatusSeeOther, signIn.String())
}

func needs(roles ...protocol.Role) echo.MiddlewareFunc {
	return func(next echo.HandlerFunc) echo.HandlerFunc {
		return func(c echo.Context) error {
			if err := who(c).Require(roles...); err != nil {
				return err
			}
			return next(c)
		}
	}
}

func needsAccounts(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		if err := who(c).RequireAccounts(); err != nil {
			return err
		}
		return next(c)
	}
}

// A linkHandler is given a link only once it is known to be within the visitor's scope.
type linkHandler func(echo.Context, protocol.LinkKey) error

func onLink(next linkHandler) echo.HandlerFunc {
	return func(c echo.Context) error {
		key := protocol.LinkKey{SourceID: c.QueryParam("source_id"), TargetID: c.QueryParam("target_id")}.Link()
		if err := who(c).RequireLink(key); err != nil {
			return err
		}
		return next(c, key)
	}
}

func (h console) onDiscrepancy(next linkHandler) echo.HandlerFunc {
	return func(c echo.Context) error {
		keys, err := h.linksOfDiscrepancies(c, c.Param("id"))
		if err != nil {
			return err
		}
		return next(c, keys[0])
	}
}

// linksOfDiscrepancies names the links that the ids belong to, if all are within the visitor's scope.
func (h console) linksOfDiscrepancies(c echo.Context, ids ...string) ([]protocol.LinkKey, error) {
	keys, err := h.Reconcile.LinksOf(contextOf(c), ids...)
	for _, key := range keys {
		err = cmp.Or(err, who(c).RequireLink(key))
	}
	return keys, err
}

// onLinkOf gives the handler the link of the id in the path, which begins with prefix.
func (h console) onLinkOf(prefix string, next linkHandler) echo.HandlerFunc {
	return func(c echo.Context) error {
		key, err := h.Links.KeyOf(contextOf(c), prefix, c.Param("id"))
		if err != nil {
			return err
		}
		if err := who(c).RequireLink(key); err != nil {
			return err
		}
		return next(c, key)
	}
}

// onDataset gives the handler a day of a dataset within the visitor's scope. The date is empty if the URL has none.
func onDataset(next func(echo.Context, protocol.DayKey) error) echo.HandlerFunc {
	return func(c echo.Context) error {
		key := protocol.DayKey{Dataset: c.QueryParam("dataset"), Date: protocol.Date(c.QueryParam("date"))}
		if err := who(c).RequireDataset(key.Dataset); err != nil {
			return err
		}
		return next(c, key)
	}
}
