package web

import (
	"context"
	"strings"

	"github.com/labstack/echo/v4"

	"sverka/internal/protocol"
)

func (h console) users(c echo.Context) error {
	page, err := h.Auth.Users(contextOf(c), paging(c))
	if err != nil {
		return err
	}
	return render(c, usersPage(page))
}

func (h console) addUser(c echo.Context) error {
	_, err := h.Auth.AddUser(contextOf(c), protocol.NewUser{Name: c.FormValue("name"), Password: c.FormValue("password"), Grant: grantIn(c)})
	return h.backToUsers(c, err, "done.user_added")
}

func (h console) resetPassword(c echo.Context) error {
	return h.backToUsers(c, h.Auth.SetPassword(contextOf(c), c.QueryParam("user"), c.FormValue("password")), "done.password")
}

func (h console) removeUser(c echo.Context) error {
	return h.backToUsers(c, h.Auth.RemoveUser(contextOf(c), who(c), c.QueryParam("user")), "done.user_removed")
}

func (h console) backToUsers(c echo.Context, err error, notice string) error {
	if err != nil {
		return sendBack(c, err, at("/users"), func() error { return h.users(c) })
	}
	return done(c, at("/users"), notice)
}

func (h console) tokens(c echo.Context) error { return h.showTokens(c, nil) }

func (h console) showTokens(c echo.Context, issued *protocol.IssuedToken) error {
	page, err := h.Auth.Tokens(contextOf(c), paging(c))
	if err != nil {
		return err
	}
	return render(c, tokensPage(page, issued))
}

// createToken is the one good form that does not redirect: the secret must not travel in a URL or a cookie.
func (h console) createToken(c echo.Context) error {
	form := c.Request().PostForm.Encode() // each drawing of the form has a nonce of its own
	issued, err := h.Auth.CreateTokenOnce(contextOf(c), form, protocol.NewToken{Name: c.FormValue("name"), Grant: grantIn(c)})
	if err != nil {
		return sendBack(c, err, at("/tokens"), func() error { return h.tokens(c) })
	}
	return h.showTokens(c, &issued)
}

func (h console) revokeToken(c echo.Context) error {
	if err := h.Auth.RevokeToken(contextOf(c), c.QueryParam("token")); err != nil {
		return sendBack(c, err, at("/tokens"), func() error { return h.tokens(c) })
	}
	return done(c, at("/tokens"), "done.token_revoked")
}

func grantIn(c echo.Context) protocol.Grant {
	form := c.Request().PostForm
	grant := protocol.Grant{SourceID: form.Get("source_id"), TargetID: form.Get("target_id"), Dataset: form.Get("dataset")}
	for _, role := range form["role"] {
		grant.Roles = append(grant.Roles, protocol.Role(role))
	}
	return grant
}

func roleNames(ctx context.Context, roles protocol.Roles) string {
	names := make([]string, len(roles))
	for i, role := range roles {
		names[i] = word(ctx, "role", role)
	}
	return strings.Join(names, ", ")
}
