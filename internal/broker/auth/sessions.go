package auth

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"sverka/internal/broker/auth/internal/db"
)

// SessionLifetime is how long a sign-in to the console lasts.
const SessionLifetime = 12 * time.Hour

// SignIn returns the secret of a new session. A wrong name and a wrong password get the same 401 problem.
// After too many failures it is a 429 problem, whether or not the password is right.
func (s *Service) SignIn(ctx context.Context, attempt Attempt) (string, error) {
	user, err := s.verify(ctx, attempt)
	if err != nil {
		return "", err
	}
	secret := rand.Text()
	session := db.InsertSessionParams{Hash: digest(secret), LifetimeSeconds: SessionLifetime.Seconds()}
	if attempt.Name == "" {
		session.TokenHash = digest(attempt.Password)
	} else {
		session.UserID = &user.ID
	}
	if err := db.New(s.pool).InsertSession(ctx, session); err != nil {
		return "", fmt.Errorf("store the sign-in: %w", err)
	}
	return secret, nil
}

// ChangePassword is SetPassword for the user themself. Checking the old password counts as an attempt to sign in.
func (s *Service) ChangePassword(ctx context.Context, old Attempt, password string) error {
	if _, err := s.verify(ctx, old); err != nil {
		return err
	}
	return s.SetPassword(ctx, old.Name, password)
}

// Session returns who is signed in with the secret, or a 401 problem.
func (s *Service) Session(ctx context.Context, secret string) (Principal, error) {
	row, err := db.New(s.pool).LiveSession(ctx, digest(secret))
	switch {
	case errors.Is(err, pgx.ErrNoRows):
		return Principal{}, unauthorized("the sign-in has ended")
	case err != nil:
		return Principal{}, fmt.Errorf("look up the sign-in: %w", err)
	case row.Name == nil:
		return s.holder(ctx, row.TokenHash)
	}
	return Principal{Name: *row.Name, IsUser: true, Grant: grantOf(row.Roles, *row.SourceID, *row.TargetID, *row.Dataset)}, nil
}

// SignOut ends the session, if there is one.
func (s *Service) SignOut(ctx context.Context, secret string) error {
	if err := db.New(s.pool).DeleteSession(ctx, digest(secret)); err != nil {
		return fmt.Errorf("end the sign-in: %w", err)
	}
	return nil
}

// SaveDraft keeps with a session what was typed into a form that could not be taken.
func (s *Service) SaveDraft(ctx context.Context, secret, draft string) error {
	if err := db.New(s.pool).SaveDraft(ctx, db.SaveDraftParams{Hash: digest(secret), Draft: []byte(draft)}); err != nil {
		return fmt.Errorf("keep the form: %w", err)
	}
	return nil
}

// TakeDraft returns the session's draft and forgets it. It returns "" if there is none.
func (s *Service) TakeDraft(ctx context.Context, secret string) (string, error) {
	draft, err := db.New(s.pool).TakeDraft(ctx, digest(secret))
	if err != nil && !errors.Is(err, pgx.ErrNoRows) {
		return "", fmt.Errorf("read the form that was kept: %w", err)
	}
	return string(draft), nil
}
