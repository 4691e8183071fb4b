package auth

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"

	"sverka/internal/broker/auth/internal/db"
	"sverka/internal/broker/database"
	"sverka/internal/protocol"
)

// trimAccount checks the name and the grant of a new token or user, and returns them without outer spaces.
func trimAccount(name string, grant protocol.Grant) (string, protocol.Grant, error) {
	name = strings.TrimSpace(name)
	err := cmp.Or(
		protocol.CheckName("name", name),
		trimScope("source_id", &grant.SourceID),
		trimScope("target_id", &grant.TargetID),
		trimScope("dataset", &grant.Dataset),
	)
	return name, grant, cmp.Or(err, grant.Validate())
}

// trimScope refuses spaces alone, since an empty scope would admit everything.
func trimScope(field string, scope *string) error {
	trimmed := strings.TrimSpace(*scope)
	if trimmed == "" && *scope != "" {
		return protocol.Invalid("%s holds only spaces; name one, or leave it empty for all", field)
	}
	*scope = trimmed
	return nil
}

// removeAccount deletes a token or a user under a lock, so that two admins cannot remove each other.
// If it was an admin of everything, check says whether the admins that are left are enough.
func (s *Service) removeAccount(ctx context.Context, remove func(*db.Queries) (protocol.Grant, error), check func(left db.CountAdminsRow) error) error {
	_, err := database.InTx(ctx, s.pool, func(tx pgx.Tx) (protocol.Grant, error) {
		q := db.New(tx)
		if err := q.LockCredentials(ctx); err != nil {
			return protocol.Grant{}, fmt.Errorf("lock the users: %w", err)
		}
		grant, err := remove(q)
		if err != nil || (Principal{Grant: grant}).RequireAccounts() != nil {
			return grant, err
		}
		left, err := q.CountAdmins(ctx)
		if err != nil {
			return grant, fmt.Errorf("count the admins: %w", err)
		}
		return grant, check(left)
	})
	return err
}
