package auth_test

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"sverka/internal/broker/auth"
	"sverka/internal/protocol"
	"sverka/internal/testkit/brokertest"
	"sverka/internal/testkit/pgtest"
)

const password = "пароль с буквой й"

func issue(t *testing.T, s *brokertest.Server, request string) protocol.IssuedToken {
	t.Helper()
	return brokertest.Call[protocol.IssuedToken](t, s, "POST", "/tokens", request)
}

func addAnalyst(t *testing.T, s *brokertest.Server) {
	t.Helper()
	brokertest.Call[any](t, s, "POST", "/users", map[string]string{"name": "analyst", "password": password, "role": "viewer"})
}

func TestTokenHoldsWithinItsRoleAndScope(t *testing.T) {
	t.Parallel()
	s := brokertest.Start(t)
	for request, want := range map[string][3]int{ // to patch shop, to read shop, to list tokens
		`{"name": "n", "role": "admin"}`:                                              {200, 200, 200},
		`{"name": "n", "role": "admin", "source_id": "shop"}`:                         {200, 200, 403},
		`{"name": "n", "role": ["viewer", "operator"]}`:                               {200, 200, 403},
		`{"name": "n", "role": "viewer"}`:                                             {403, 200, 403},
		`{"name": "n", "role": "producer"}`:                                           {403, 403, 403},
		`{"name": "n", "role": "operator", "source_id": "other"}`:                     {403, 403, 403},
		`{"name": "n", "role": "operator", "source_id": "shop", "target_id": "copy"}`: {403, 403, 403},
		`{"name": "n", "role": "operator", "dataset": "sales"}`:                       {403, 403, 403},
	} {
		brokertest.Call[any](t, s, "PATCH", "/links/shop/default", `{}`)
		client := s.As(issue(t, s, request).Token)
		require.Equal(t, want, [3]int{
			client.Do(t, "PATCH", "/links/shop/default", `{}`).Status,
			client.Do(t, "GET", "/links/shop/default", nil).Status,
			client.Do(t, "GET", "/tokens", nil).Status,
		}, request)
	}
	for request, named := range map[string]string{
		`{"role": "viewer"}`: "name", `{"name": "n"}`: "role", `{"name": "n", "role": []}`: "role",
		`{"name": "n", "role": "root"}`: "role", `{"name": "n", "role": 7}`: "role",
	} {
		require.Contains(t, s.Refused(t, http.StatusUnprocessableEntity, "POST", "/tokens", request), named)
	}
}

func TestRevokingHoldsAtOnceEverywhere(t *testing.T) {
	t.Parallel()
	s := brokertest.Start(t)
	token := issue(t, s, `{"name": "agent", "role": "viewer"}`)
	replica := s.Replica(t).As(token.Token)
	brokertest.Call[any](t, replica, "GET", "/links", nil)
	session, err := s.Services.Auth.SignIn(t.Context(), auth.Attempt{Password: token.Token})
	require.NoError(t, err)

	brokertest.Call[any](t, s, "DELETE", "/tokens/"+token.ID, nil)

	replica.Refused(t, http.StatusUnauthorized, "GET", "/links", nil)
	_, err = s.Services.Auth.Session(t.Context(), session)
	require.Equal(t, http.StatusUnauthorized, protocol.StatusOf(err))
	s.Refused(t, http.StatusNotFound, "DELETE", "/tokens/"+token.ID, nil)
}

func TestNoSecretIsStored(t *testing.T) {
	t.Parallel()
	s := brokertest.Start(t)
	addAnalyst(t, s)
	token := issue(t, s, `{"name": "agent", "role": "viewer"}`).Token
	session, err := s.Services.Auth.SignIn(t.Context(), auth.Attempt{Name: "analyst", Password: password})
	require.NoError(t, err)

	var stored string
	require.NoError(t, s.Pool.QueryRow(t.Context(), `SELECT concat(u, t, s) FROM users u, tokens t, sessions s`).Scan(&stored))
	require.Contains(t, stored, "$argon2id$")
	stored += string(s.Do(t, "GET", "/tokens", nil).Body) + string(s.Do(t, "GET", "/users", nil).Body)
	for _, secret := range []string{password, token, session} {
		require.NotContains(t, stored, secret)
		require.NotContains(t, stored, fmt.Sprintf("%x", secret))
	}
}

func TestSignInEnds(t *testing.T) {
	t.Parallel()
	for name, end := range map[string]func(*testing.T, *brokertest.Server, string){
		"signed out": func(t *testing.T, s *brokertest.Server, session string) {
			require.NoError(t, s.Services.Auth.SignOut(t.Context(), session))
		},
		"new password": func(t *testing.T, s *brokertest.Server, _ string) {
			brokertest.Call[any](t, s, "PUT", "/users/analyst/password", `{"password": "another phrase"}`)
		},
		"removed": func(t *testing.T, s *brokertest.Server, _ string) {
			brokertest.Call[any](t, s, "DELETE", "/users/analyst", nil)
		},
		"lapsed": func(t *testing.T, s *brokertest.Server, _ string) {
			pgtest.Exec(t, s.DatabaseURL, `UPDATE sessions SET expires_at = now()`)
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := brokertest.Start(t)
			addAnalyst(t, s)
			const decomposed = "пароль с буквои\u0306 и\u0306"
			session, err := s.Services.Auth.SignIn(t.Context(), auth.Attempt{Name: "analyst", Password: decomposed})
			require.NoError(t, err)
			principal, err := s.Services.Auth.Session(t.Context(), session)
			require.NoError(t, err)
			require.Equal(t, protocol.Roles{protocol.RoleViewer}, principal.Roles)

			end(t, s, session)
			_, err = s.Services.Auth.Session(t.Context(), session)
			require.Equal(t, http.StatusUnauthorized, protocol.StatusOf(err))
		})
	}
}

func TestGuessingIsLimited(t *testing.T) {
	t.Parallel()
	s := brokertest.Start(t)
	addAnalyst(t, s)
	try := func(name, password, address string) int {
		_, err := s.Services.Auth.SignIn(t.Context(), auth.Attempt{Name: name, Password: password, Address: address})
		return protocol.StatusOf(err)
	}
	require.Zero(t, try("analyst", password, "office"), "a good sign-in is not counted")
	for range 10 {
		require.Equal(t, http.StatusUnauthorized, try("analyst", "guess", "park"))
	}
	for range 100 {
		require.Equal(t, http.StatusTooManyRequests, try(" analyst", password, "park"))
	}
	require.Zero(t, try("analyst", password, "office"), "one guesser locks out nobody else")

	mark, err := s.Services.Auth.MarkBrowser(t.Context(), "analyst")
	require.NoError(t, err)
	pgtest.Exec(t, s.DatabaseURL, `UPDATE sign_in_attempts SET attempts = 100`) // as after guesses from everywhere
	require.Equal(t, http.StatusTooManyRequests, try("analyst", password, "home"))
	for given, want := range map[string]int{mark: 0, "x" + mark: http.StatusTooManyRequests} {
		_, err = s.Services.Auth.SignIn(t.Context(), auth.Attempt{Name: "analyst", Password: password, Address: "park", BrowserMark: given})
		require.Equal(t, want, protocol.StatusOf(err))
	}
	require.NoError(t, s.Services.Auth.SetPassword(t.Context(), "analyst", password))
	require.Zero(t, try("analyst", password, "home"), "a new password lifts the lock")

	for range 50 {
		require.Equal(t, http.StatusUnauthorized, try("", "no such token", "cafe"))
	}
	require.Equal(t, http.StatusTooManyRequests, try("", s.Token, "cafe"))
	require.Zero(t, try("", s.Token, "home"))

	pgtest.Exec(t, s.DatabaseURL, `UPDATE sign_in_attempts SET ends_at = now()`)
	require.Zero(t, try("analyst", password, "cafe"))
}

func TestOneReplicaMakesTheFirstAdmin(t *testing.T) {
	t.Parallel()
	pool, ctx := pgtest.Broker(t), t.Context()
	configured, err := auth.New(pool, "given").Bootstrap(ctx)
	require.NoError(t, err)
	require.Nil(t, configured)

	made := make(chan *auth.Credential, 4)
	var replicas errgroup.Group
	for range cap(made) {
		replicas.Go(func() error {
			credential, err := auth.New(pool, "").Bootstrap(ctx)
			if credential != nil {
				made <- credential
			}
			return err
		})
	}
	require.NoError(t, replicas.Wait())
	require.Len(t, made, 1)

	credential, service := <-made, auth.New(pool, "")
	principal, err := service.Authenticate(ctx, credential.Token)
	require.NoError(t, err)
	require.NoError(t, principal.RequireAccounts())
	_, err = service.SignIn(ctx, auth.Attempt{Name: credential.Name, Password: credential.Password})
	require.NoError(t, err)
	_, err = service.Authenticate(ctx, "")
	require.Equal(t, http.StatusUnauthorized, protocol.StatusOf(err))
}

func TestNamesAndScopesLoseOuterSpaces(t *testing.T) {
	t.Parallel()
	s := brokertest.Start(t)
	token := issue(t, s, `{"name": " agent\t", "role": "viewer", "source_id": "shop ", "target_id": " copy", "dataset": "sales\u00a0"}`)
	require.Equal(t, []string{"agent", "shop", "copy", "sales"}, []string{token.Name, token.SourceID, token.TargetID, token.Dataset})
	s.Refused(t, http.StatusUnprocessableEntity, "POST", "/tokens", `{"name": "agent", "role": "admin", "source_id": " "}`)
	s.Refused(t, http.StatusUnprocessableEntity, "POST", "/tokens", `{"name": " ", "role": "admin"}`)

	addAnalyst(t, s)
	s.Refused(t, http.StatusConflict, "POST", "/users", map[string]string{"name": "analyst ", "password": password, "role": "viewer"})
	_, err := s.Services.Auth.SignIn(t.Context(), auth.Attempt{Name: "analyst ", Password: password})
	require.NoError(t, err)
}

func TestLastAdminStays(t *testing.T) {
	t.Parallel()
	ctx := t.Context()
	service := auth.New(pgtest.Broker(t), "")
	admin := protocol.Grant{Roles: protocol.Roles{protocol.RoleAdmin}}
	token, err := service.CreateToken(ctx, protocol.NewToken{Name: "script", Grant: admin})
	require.NoError(t, err)
	require.Equal(t, http.StatusConflict, protocol.StatusOf(service.RevokeToken(ctx, token.ID)))

	for name, grant := range map[string]protocol.Grant{"a": admin, "b": admin, "limited": {Roles: admin.Roles, Dataset: "sales"}} {
		_, err := service.AddUser(ctx, protocol.NewUser{Name: name, Password: password, Grant: grant})
		require.NoError(t, err)
	}
	require.NoError(t, service.RevokeToken(ctx, token.ID))
	var both errgroup.Group
	for _, name := range []string{"a", "b"} {
		both.Go(func() error { return service.RemoveUser(ctx, auth.Principal{}, name) })
	}
	require.Equal(t, http.StatusConflict, protocol.StatusOf(both.Wait()))
	users, err := service.Users(ctx, protocol.Paging{})
	require.NoError(t, err)
	require.Len(t, users.Items, 2)
}
