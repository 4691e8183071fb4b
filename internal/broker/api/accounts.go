package api

import (
	"sverka/internal/broker"
	"sverka/internal/protocol"
)

func accountRoutes(s *broker.Services) []route {
	type tokenPath struct {
		ID string `path:"id" example:"tok-7"`
	}
	type userPath struct {
		Name string `path:"name" example:"analyst"`
	}
	return []route{
		accountRoute("POST /tokens", "Make a token; its secret is shown this once",
			func(c call, _ none, request protocol.NewToken) (protocol.IssuedToken, error) {
				return s.Auth.CreateToken(c, request)
			}).withExample(`{"name": "erp-agent", "role": "source", "source_id": "src-1c-prod"}`),

		accountRoute("GET /tokens", "List tokens, without their secrets",
			func(c call, paging protocol.Paging, _ none) (protocol.Page[protocol.TokenInfo], error) {
				return s.Auth.Tokens(c, paging)
			}),

		accountRoute("DELETE /tokens/{id}", "Revoke a token",
			func(c call, p tokenPath, _ none) (none, error) { return none{}, s.Auth.RevokeToken(c, p.ID) }),

		accountRoute("POST /users", "Add a user of the console",
			func(c call, _ none, request protocol.NewUser) (protocol.User, error) {
				return s.Auth.AddUser(c, request)
			}).withExample(`{"name": "analyst", "password": "a long phrase of your own", "role": "viewer"}`),

		accountRoute("GET /users", "List users",
			func(c call, paging protocol.Paging, _ none) (protocol.Page[protocol.User], error) {
				return s.Auth.Users(c, paging)
			}),

		accountRoute("PUT /users/{name}/password", "Replace a user's password, and end their sign-ins",
			func(c call, p userPath, request protocol.NewPassword) (none, error) {
				return none{}, s.Auth.SetPassword(c, p.Name, request.Password)
			}),

		accountRoute("DELETE /users/{name}", "Remove a user",
			func(c call, p userPath, _ none) (none, error) {
				return none{}, s.Auth.RemoveUser(c, c.Principal, p.Name)
			}),
	}
}

// accountRoute is a route for admins whose scope is not limited.
func accountRoute[P, B, R any](pattern, summary string, handle func(call, P, B) (R, error)) route {
	return newRoute(pattern, summary, admins, func(c call, params P, body B) (answer R, err error) {
		if err := c.RequireAccounts(); err != nil {
			return answer, err
		}
		return handle(c, params, body)
	})
}
