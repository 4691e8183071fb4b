package auth

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5"

	"sverka/internal/broker/auth/internal/db"
	"sverka/internal/protocol"
)

// AddUser makes a user of the console. A name that is taken is a 409 problem.
func (s *Service) AddUser(ctx context.Context, request protocol.NewUser) (protocol.User, error) {
	return addUser(ctx, db.New(s.pool), request)
}

func addUser(ctx context.Context, q *db.Queries, request protocol.NewUser) (protocol.User, error) {
	name, grant, err := trimAccount(request.Name, request.Grant)
	if err := cmp.Or(err, protocol.CheckPassword(request.Password)); err != nil {
		return protocol.User{}, err
	}
	row, err := q.InsertUser(ctx, db.InsertUserParams{
		Name: name, PasswordHash: hashPassword(request.Password), Roles: storedRoles(grant.Roles),
		SourceID: grant.SourceID, TargetID: grant.TargetID, Dataset: grant.Dataset,
	})
	if errors.Is(err, pgx.ErrNoRows) {
		return protocol.User{}, protocol.Conflict("there is already a user with the name %q", name)
	}
	if err != nil {
		return protocol.User{}, fmt.Errorf("store the user: %w", err)
	}
	return userOf(row), nil
}

// Users lists users, oldest first.
func (s *Service) Users(ctx context.Context, paging protocol.Paging) (protocol.Page[protocol.User], error) {
	var none protocol.Page[protocol.User]
	after, err := paging.Position(0)
	if err != nil {
		return none, err
	}
	rows, err := db.New(s.pool).ListUsers(ctx, db.ListUsersParams{After: after, PageSize: paging.Fetch()})
	if err != nil {
		return none, fmt.Errorf("list users: %w", err)
	}
	return protocol.PageOf(paging, rows, func(row db.User) (protocol.User, int64) { return userOf(row), row.ID }), nil
}

// SetPassword replaces a user's password, ends all their sign-ins, and lifts a lock on their name.
func (s *Service) SetPassword(ctx context.Context, name, password string) error {
	if err := cmp.Or(protocol.CheckName("name", name), protocol.CheckPassword(password)); err != nil {
		return err
	}
	_, err := db.New(s.pool).SetPassword(ctx, db.SetPasswordParams{Name: name, PasswordHash: hashPassword(password)})
	if errors.Is(err, pgx.ErrNoRows) {
		return noUser(name)
	}
	if err != nil {
		return fmt.Errorf("set the password of %q: %w", name, err)
	}
	return nil
}

// RemoveUser deletes a user and ends their sign-ins. Users cannot remove themselves,
// and nobody can remove the last user who is an admin of everything.
func (s *Service) RemoveUser(ctx context.Context, by Principal, name string) error {
	if err := protocol.CheckName("name", name); err != nil {
		return err
	}
	if by.IsUser && by.Name == name {
		return protocol.Conflict("you cannot remove yourself; ask another admin")
	}
	remove := func(q *db.Queries) (protocol.Grant, error) {
		row, err := q.DeleteUser(ctx, name)
		if errors.Is(err, pgx.ErrNoRows) {
			return protocol.Grant{}, noUser(name)
		}
		if err != nil {
			return protocol.Grant{}, fmt.Errorf("remove user %q: %w", name, err)
		}
		return userOf(row).Grant, nil
	}
	return s.removeAccount(ctx, remove, func(left db.CountAdminsRow) error {
		if left.Users == 0 {
			return protocol.Conflict("%q is the last admin; add another first", name)
		}
		return nil
	})
}

func noUser(name string) error { return protocol.NotFound("there is no user with the name %q", name) }

func userOf(row db.User) protocol.User {
	return protocol.User{Name: row.Name, Grant: grantOf(row.Roles, row.SourceID, row.TargetID, row.Dataset), CreatedAt: row.CreatedAt.UTC()}
}
