// Package auth knows who may do what: tokens for programs, users and sign-ins for the console.
// Secrets are stored only as hashes, and rights are read at each request, so revoking works at once on every replica.
package auth

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"errors"
	"fmt"
	"net/http"
	"slices"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"sverka/internal/broker/auth/internal/db"
	"sverka/internal/broker/database"
	"sverka/internal/protocol"
)

const adminName = "admin"

// Service keeps tokens, users and sign-ins.
type Service struct {
	pool      *pgxpool.Pool
	adminHash []byte
}

// New makes the service. adminToken, unless empty, is accepted as an admin's and is never stored.
func New(pool *pgxpool.Pool, adminToken string) *Service {
	s := &Service{pool: pool}
	if adminToken != "" {
		s.adminHash = digest(adminToken)
	}
	return s
}

// Authenticate returns the holder of a token, or a 401 problem. It costs one indexed read; the admin token, none.
func (s *Service) Authenticate(ctx context.Context, token string) (Principal, error) {
	if token == "" {
		return Principal{}, unauthorized("send a token as \"Authorization: Bearer TOKEN\"")
	}
	return s.holder(ctx, digest(token))
}

func (s *Service) holder(ctx context.Context, hash []byte) (Principal, error) {
	if s.adminHash != nil && subtle.ConstantTimeCompare(hash, s.adminHash) == 1 {
		return Principal{Name: adminName, Grant: adminGrant()}, nil
	}
	row, err := db.New(s.pool).TokenByHash(ctx, hash)
	if errors.Is(err, pgx.ErrNoRows) {
		return Principal{}, unauthorized("the token is unknown or revoked")
	}
	if err != nil {
		return Principal{}, fmt.Errorf("look up the token: %w", err)
	}
	return Principal{Name: row.Name, Grant: tokenInfo(row).Grant}, nil
}

// Credential is the first admin's way in: a sign-in for the console and a token for the API.
type Credential struct {
	Name     string
	Password string
	Token    string
}

// Bootstrap makes the first admin if there is no admin token, no token and no user; else it returns nil.
// Of replicas that start together, one gets the credential. It cannot be read again.
func (s *Service) Bootstrap(ctx context.Context) (*Credential, error) {
	if s.adminHash != nil {
		return nil, nil
	}
	return database.InTx(ctx, s.pool, func(tx pgx.Tx) (*Credential, error) {
		q := db.New(tx)
		if err := q.LockCredentials(ctx); err != nil {
			return nil, fmt.Errorf("lock the users: %w", err)
		}
		if exists, err := q.AnyCredential(ctx); exists || err != nil {
			return nil, err
		}
		password := rand.Text()
		if _, err := addUser(ctx, q, protocol.NewUser{Name: adminName, Password: password, Grant: adminGrant()}); err != nil {
			return nil, err
		}
		issued, err := createToken(ctx, q, protocol.NewToken{Name: adminName, Grant: adminGrant()})
		return &Credential{Name: adminName, Password: password, Token: issued.Token}, err
	})
}

// Prune forgets sign-ins and counts of attempts that have lapsed.
func (s *Service) Prune(ctx context.Context, _ protocol.Retention) error {
	if err := db.New(s.pool).PruneSignIns(ctx); err != nil {
		return fmt.Errorf("prune sign-ins: %w", err)
	}
	return nil
}

func adminGrant() protocol.Grant { return protocol.Grant{Roles: protocol.Roles{protocol.RoleAdmin}} }

func digest(secret string) []byte {
	sum := sha256.Sum256([]byte(secret))
	return sum[:]
}

func unauthorized(detail string) error {
	return protocol.NewProblem(http.StatusUnauthorized, "%s", detail)
}

func storedRoles(roles protocol.Roles) []string {
	var names []string
	for _, role := range protocol.AllRoles() {
		if slices.Contains(roles, role) {
			names = append(names, string(role))
		}
	}
	return names
}

func grantOf(roles []string, sourceID, targetID, dataset string) protocol.Grant {
	grant := protocol.Grant{SourceID: sourceID, TargetID: targetID, Dataset: dataset}
	for _, role := range roles {
		grant.Roles = append(grant.Roles, protocol.Role(role))
	}
	return grant
}
