package web

import (
	"errors"
	"net/http"
	"strconv"

	"github.com/labstack/echo/v4"

	"sverka/internal/broker/auth"
	"sverka/internal/protocol"
)

// visitorAddress believes X-Forwarded-For only from a proxy on a private network.
// Whoever can forge it there still meets the limit on each name.
var visitorAddress = echo.ExtractIPFromXFFHeader()

func (h console) signInForm(c echo.Context) error { return render(c, signInPage()) }

func (h console) signIn(c echo.Context) error {
	ctx := contextOf(c)
	name := c.FormValue("name")
	secret, err := h.Auth.SignIn(ctx, attempt(c, name))
	if err != nil {
		return sendBack(c, signInRefusal(c, err), here(ctx), func() error { return h.signInForm(c) })
	}
	setCookie(c, sessionCookie, secret, auth.SessionLifetime)
	if name != "" {
		mark, err := h.Auth.MarkBrowser(ctx, name)
		if err != nil {
			return err
		}
		setCookie(c, browserCookie, mark, year)
	}
	page, err := h.keepDraft(c, secret, c.FormValue(draftField), localAddress(c.QueryParam("back")))
	if err != nil {
		return err
	}
	return c.Redirect(http.StatusSeeOther, page.String())
}

func (h console) signOut(c echo.Context) error {
	if err := h.Auth.SignOut(contextOf(c), cookie(c, sessionCookie)); err != nil {
		return err
	}
	removeCookie(c, sessionCookie)
	return done(c, at("/sign-in"), "done.signed_out")
}

func (h console) passwordForm(c echo.Context) error {
	if !who(c).IsUser {
		return refuse(http.StatusForbidden, "refused.token_password")
	}
	return render(c, passwordPage())
}

func (h console) changePassword(c echo.Context) error {
	// A token may bear a user's name without being that user.
	if !who(c).IsUser {
		return h.passwordForm(c)
	}
	if err := h.Auth.ChangePassword(contextOf(c), attempt(c, who(c).Name), c.FormValue("new_password")); err != nil {
		return sendBack(c, signInRefusal(c, err), at("/password"), func() error { return h.passwordForm(c) })
	}
	return done(c, at("/sign-in"), "done.password")
}

func attempt(c echo.Context, name string) auth.Attempt {
	return auth.Attempt{Name: name, Password: c.FormValue("password"), Address: visitorAddress(c.Request()), BrowserMark: cookie(c, browserCookie)}
}

func signInRefusal(c echo.Context, err error) error {
	switch problem, ok := errors.AsType[*protocol.Problem](err); {
	case ok && problem.Status == http.StatusUnauthorized:
		return refuse(problem.Status, "refused.sign_in")
	case ok && problem.Status == http.StatusTooManyRequests:
		c.Response().Header().Set("Retry-After", strconv.Itoa(problem.RetryAfter))
		return refuse(problem.Status, "refused.too_many")
	}
	return err
}
