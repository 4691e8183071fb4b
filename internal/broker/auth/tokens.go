package auth

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5"

	"sverka/internal/broker/auth/internal/db"
	"sverka/internal/broker/database"
	"sverka/internal/protocol"
)

const (
	tokenIDPrefix = "tok-"
	// secretPrefix lets a secret scanner recognise a leaked token.
	secretPrefix = "sverka_"
)

// CreateToken makes a token. The answer is the only place where its secret ever appears.
func (s *Service) CreateToken(ctx context.Context, request protocol.NewToken) (protocol.IssuedToken, error) {
	return createToken(ctx, db.New(s.pool), request)
}

// CreateTokenOnce is CreateToken for a form, which a browser may send again. A key that has made a token is a 409 problem.
func (s *Service) CreateTokenOnce(ctx context.Context, key string, request protocol.NewToken) (protocol.IssuedToken, error) {
	return database.InTx(ctx, s.pool, func(tx pgx.Tx) (protocol.IssuedToken, error) {
		q := db.New(tx)
		claimed, err := q.ClaimTokenRequest(ctx, db.ClaimTokenRequestParams{Key: digest(key), LifetimeSeconds: SessionLifetime.Seconds()})
		if err != nil {
			return protocol.IssuedToken{}, fmt.Errorf("record the request: %w", err)
		}
		if claimed == 0 {
			return protocol.IssuedToken{}, protocol.Conflict("this form has made its token already; if you lost the secret, revoke that token and make another")
		}
		return createToken(ctx, q, request)
	})
}

func createToken(ctx context.Context, q *db.Queries, request protocol.NewToken) (protocol.IssuedToken, error) {
	name, grant, err := trimAccount(request.Name, request.Grant)
	if err != nil {
		return protocol.IssuedToken{}, err
	}
	secret := secretPrefix + rand.Text()
	row, err := q.InsertToken(ctx, db.InsertTokenParams{
		Hash: digest(secret), Name: name, Roles: storedRoles(grant.Roles),
		SourceID: grant.SourceID, TargetID: grant.TargetID, Dataset: grant.Dataset,
	})
	if err != nil {
		return protocol.IssuedToken{}, fmt.Errorf("store the token: %w", err)
	}
	return protocol.IssuedToken{TokenInfo: tokenInfo(row), Token: secret}, nil
}

// Tokens lists the tokens in force, oldest first.
func (s *Service) Tokens(ctx context.Context, paging protocol.Paging) (protocol.Page[protocol.TokenInfo], error) {
	var none protocol.Page[protocol.TokenInfo]
	after, err := paging.Position(0)
	if err != nil {
		return none, err
	}
	rows, err := db.New(s.pool).ListTokens(ctx, db.ListTokensParams{After: after, PageSize: paging.Fetch()})
	if err != nil {
		return none, fmt.Errorf("list tokens: %w", err)
	}
	return protocol.PageOf(paging, rows, func(row db.Token) (protocol.TokenInfo, int64) { return tokenInfo(row), row.ID }), nil
}

// RevokeToken ends a token, and any console sign-in made with it. An unknown id is a 404 problem,
// so that a mistyped one is not taken for a revocation. The last admin of everything cannot be revoked.
func (s *Service) RevokeToken(ctx context.Context, id string) error {
	// The id is not repeated: it may be the secret, pasted by mistake.
	unknown := protocol.NotFound("no token has this id; ids look like %s7", tokenIDPrefix)
	digits, prefixed := strings.CutPrefix(id, tokenIDPrefix)
	n, err := strconv.ParseInt(digits, 10, 64)
	if !prefixed || err != nil {
		return unknown
	}
	revoke := func(q *db.Queries) (protocol.Grant, error) {
		row, err := q.DeleteToken(ctx, n)
		if errors.Is(err, pgx.ErrNoRows) {
			return protocol.Grant{}, unknown
		}
		if err != nil {
			return protocol.Grant{}, fmt.Errorf("revoke %s: %w", id, err)
		}
		return tokenInfo(row).Grant, nil
	}
	return s.removeAccount(ctx, revoke, func(left db.CountAdminsRow) error {
		if left.Users+left.Tokens == 0 && s.adminHash == nil {
			return protocol.Conflict("%q is the last admin; add another first", id)
		}
		return nil
	})
}

func tokenInfo(row db.Token) protocol.TokenInfo {
	return protocol.TokenInfo{
		ID:        tokenIDPrefix + strconv.FormatInt(row.ID, 10),
		NewToken:  protocol.NewToken{Name: row.Name, Grant: grantOf(row.Roles, row.SourceID, row.TargetID, row.Dataset)},
		CreatedAt: row.CreatedAt.UTC(),
	}
}
