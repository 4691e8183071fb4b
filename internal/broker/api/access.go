package api

import (
	"context"
	"net/http"
	"strings"

	"github.com/labstack/echo/v4"

	"sverka/internal/broker"
	"sverka/internal/broker/auth"
	"sverka/internal/protocol"
)

// roles are those that may use a route. An admin always may.
type roles []protocol.Role

var (
	anyone         roles // needs no token
	admins         = roles{protocol.RoleAdmin}
	operators      = roles{protocol.RoleOperator}
	sides          = roles{protocol.RoleSource, protocol.RoleTarget}
	linkReaders    = roles(auth.LinkReaders())
	datasetReaders = roles(auth.DatasetReaders())
)

// call is the context of one request, and who makes it.
type call struct {
	context.Context
	auth.Principal
	services *broker.Services
}

// requireID refuses a broker-made id that is malformed, or belongs to a link beyond the caller's scope.
func (c call) requireID(prefix, id string) error {
	key, err := c.services.Links.KeyOf(c, prefix, id)
	if err != nil {
		return err
	}
	return c.RequireLink(key)
}

// A browser that was once given a Basic password adds it to any site's form, and any Content-Type is JSON here.
var crossOrigin http.CrossOriginProtection

// admit checks the token and the role, before any of the body is read.
func admit(e echo.Context, s *broker.Services, allowed roles) (call, error) {
	c := call{Context: e.Request().Context(), services: s}
	if allowed == nil {
		return c, nil
	}
	if _, _, basic := e.Request().BasicAuth(); basic && crossOrigin.Check(e.Request()) != nil {
		return c, protocol.Forbidden("a page of another site cannot use a Basic password; send the token as Bearer")
	}
	token := tokenOf(e.Request())
	if token == "" {
		return c, protocol.NewProblem(http.StatusUnauthorized, "send a token, as \"Authorization: Bearer TOKEN\" or as a Basic password")
	}
	principal, err := s.Auth.Authenticate(c, token)
	if err != nil {
		return c, err
	}
	c.Principal = principal
	e.Set(callerKey, c.Name)
	return c, c.Require(allowed...)
}

func tokenOf(r *http.Request) string {
	if _, password, ok := r.BasicAuth(); ok {
		return password
	}
	scheme, token, _ := strings.Cut(r.Header.Get(echo.HeaderAuthorization), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return ""
	}
	return strings.TrimSpace(token)
}
