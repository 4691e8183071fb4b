package auth

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/jackc/pgx/v5"

	"sverka/internal/broker/auth/internal/db"
	"sverka/internal/protocol"
)

// SessionLifetime is how long a sign-in to the console lasts.
const SessionLifetime = 12 * time.Hour

// Failed sign-ins are limited for each name, against guessing from many places, and for each address,
// against trying one password on many names.
const (
	attemptWindow      = 5 * time.Minute
	attemptsForName    = 10
	attemptsForAddress = 50
)

// Attempt is a try at signing in. Without a name, the password is taken for a token.
type Attempt struct {
	Name     string
	Password string
	Address  string
}

// SignIn returns the secret of a new session. A wrong name and a wrong password get the same 401 problem.
// After too many failures it is a 429 problem, whether or not the password is right.
func (s *Service) SignIn(ctx context.Context, attempt Attempt) (string, error) {
	session, err := s.verify(ctx, attempt)
	if err != nil {
		return "", err
	}
	secret := rand.Text()
	session.Hash, session.LifetimeSeconds = digest(secret), SessionLifetime.Seconds()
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

// verify counts the attempt before it checks it, so that parallel guesses cannot outrun the limit, and refunds a good one.
func (s *Service) verify(ctx context.Context, attempt Attempt) (session db.InsertSessionParams, err error) {
	type limit struct {
		subject []byte
		most    int32
	}
	limits := []limit{{digest("address " + attempt.Address), attemptsForAddress}}
	if attempt.Name != "" {
		limits = append(limits, limit{digest("name " + attempt.Name), attemptsForName})
	}
	q := db.New(s.pool)
	for _, l := range limits {
		count, err := q.CountAttempt(ctx, db.CountAttemptParams{Subject: l.subject, WindowSeconds: attemptWindow.Seconds()})
		if err != nil {
			return session, fmt.Errorf("count the attempt: %w", err)
		}
		if count.Attempts > l.most {
			refusal := protocol.NewProblem(http.StatusTooManyRequests, "too many failed sign-ins; try again in %d seconds", count.SecondsLeft)
			refusal.RetryAfter = int(count.SecondsLeft)
			return session, refusal
		}
	}
	if session, err = s.identify(ctx, attempt); err != nil {
		return session, err
	}
	for _, l := range limits {
		if err := q.RefundAttempt(ctx, l.subject); err != nil {
			return session, fmt.Errorf("refund the attempt: %w", err)
		}
	}
	return session, nil
}

func (s *Service) identify(ctx context.Context, attempt Attempt) (session db.InsertSessionParams, err error) {
	if attempt.Name == "" {
		_, err := s.Authenticate(ctx, attempt.Password)
		return db.InsertSessionParams{TokenHash: digest(attempt.Password)}, err
	}
	var user db.User
	if protocol.CheckName("name", attempt.Name) == nil {
		if user, err = db.New(s.pool).UserByName(ctx, attempt.Name); err != nil && !errors.Is(err, pgx.ErrNoRows) {
			return session, fmt.Errorf("look up the user: %w", err)
		}
	}
	if !passwordMatches(user.PasswordHash, attempt.Password) {
		return session, unauthorized("the name or the password is wrong")
	}
	return db.InsertSessionParams{UserID: &user.ID}, nil
}
