package auth

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"strconv"
	"strings"

	"sverka/internal/broker/auth/internal/db"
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

func createToken(ctx context.Context, q *db.Queries, request protocol.NewToken) (protocol.IssuedToken, error) {
	if err := cmp.Or(protocol.CheckName("name", request.Name), request.Validate()); err != nil {
		return protocol.IssuedToken{}, err
	}
	secret := secretPrefix + rand.Text()
	row, err := q.InsertToken(ctx, db.InsertTokenParams{
		Hash: digest(secret), Name: request.Name, Roles: storedRoles(request.Roles),
		SourceID: request.SourceID, TargetID: request.TargetID, Dataset: request.Dataset,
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
// so that a mistyped one is not taken for a revocation.
func (s *Service) RevokeToken(ctx context.Context, id string) error {
	digits, prefixed := strings.CutPrefix(id, tokenIDPrefix)
	var revoked int64
	if n, err := strconv.ParseInt(digits, 10, 64); prefixed && err == nil {
		if revoked, err = db.New(s.pool).DeleteToken(ctx, n); err != nil {
			return fmt.Errorf("revoke %s: %w", id, err)
		}
	}
	if revoked == 0 {
		// The id is not repeated: it may be the secret, pasted by mistake.
		return protocol.NotFound("no token has this id; ids look like %s7", tokenIDPrefix)
	}
	return nil
}

func tokenInfo(row db.Token) protocol.TokenInfo {
	return protocol.TokenInfo{
		ID:        tokenIDPrefix + strconv.FormatInt(row.ID, 10),
		NewToken:  protocol.NewToken{Name: row.Name, Grant: grantOf(row.Roles, row.SourceID, row.TargetID, row.Dataset)},
		CreatedAt: row.CreatedAt.UTC(),
	}
}
