package auth

import (
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"sverka/internal/broker/auth/internal/db"
	"sverka/internal/protocol"
)

// The most failed sign-ins within attemptWindow.
const (
	attemptWindow = 5 * time.Minute

	attemptsForGuesser = 10  // for one name, from one address or one known browser
	attemptsForAddress = 50  // against trying one password on many names
	attemptsForName    = 100 // against guessing from many places
)

// Attempt is a try at signing in. Without a name, the password is taken for a token.
type Attempt struct {
	Name     string
	Password string
	Address  string
	// BrowserMark is what MarkBrowser gave this browser, if it has signed in before.
	BrowserMark string
}

// MarkBrowser returns a mark for a browser in which the user has just signed in. Failures elsewhere never lock out
// a browser that has one. It holds until the password changes.
func (s *Service) MarkBrowser(ctx context.Context, name string) (string, error) {
	user, err := s.findUser(ctx, name)
	if err != nil {
		return "", err
	}
	return browserMark(user, rand.Text()), nil
}

func browserMark(user db.User, browser string) string {
	mac := hmac.New(sha256.New, []byte(user.PasswordHash))
	mac.Write([]byte(browser))
	return browser + "." + hex.EncodeToString(mac.Sum(nil))
}

func isKnownBrowser(user db.User, mark string) bool {
	browser, _, _ := strings.Cut(mark, ".")
	return user.PasswordHash != "" && hmac.Equal([]byte(mark), []byte(browserMark(user, browser)))
}

type limit struct {
	subject []byte
	most    int32
}

// limitsOn lists the counts that an attempt adds to. Those of a name include its password's hash, so a new password starts them afresh.
func limitsOn(attempt Attempt, user db.User) []limit {
	address := limit{digest("address " + attempt.Address), attemptsForAddress}
	if attempt.Name == "" {
		return []limit{address}
	}
	if isKnownBrowser(user, attempt.BrowserMark) {
		return []limit{{digest("browser " + attempt.BrowserMark), attemptsForGuesser}}
	}
	name := "name " + strings.TrimSpace(attempt.Name) + " " + user.PasswordHash
	return []limit{address, {digest(name + " at " + attempt.Address), attemptsForGuesser}, {digest(name), attemptsForName}}
}

// verify returns the user, who is empty for a token. It counts the attempt before it checks it, so that parallel guesses
// cannot outrun the limit, and refunds a good one.
func (s *Service) verify(ctx context.Context, attempt Attempt) (db.User, error) {
	user, err := s.findUser(ctx, attempt.Name)
	if err != nil {
		return db.User{}, err
	}
	limits := limitsOn(attempt, user)
	if err := s.countAttempt(ctx, limits); err != nil {
		return db.User{}, err
	}
	if attempt.Name == "" {
		_, err = s.Authenticate(ctx, attempt.Password)
	} else if !passwordMatches(user.PasswordHash, attempt.Password) {
		err = unauthorized("the name or the password is wrong")
	}
	if err != nil {
		return db.User{}, err
	}
	return user, s.refundAttempt(ctx, limits)
}

// countAttempt lets an attempt that one limit refuses count towards no other, since it has guessed nothing.
func (s *Service) countAttempt(ctx context.Context, limits []limit) error {
	for i, l := range limits {
		count, err := db.New(s.pool).CountAttempt(ctx, db.CountAttemptParams{Subject: l.subject, WindowSeconds: attemptWindow.Seconds()})
		if err != nil {
			return fmt.Errorf("count the attempt: %w", err)
		}
		if count.Attempts <= l.most {
			continue
		}
		if err := s.refundAttempt(ctx, limits[:i]); err != nil {
			return err
		}
		refusal := protocol.NewProblem(http.StatusTooManyRequests, "too many failed sign-ins; try again in %d seconds", count.SecondsLeft)
		refusal.RetryAfter = int(count.SecondsLeft)
		return refusal
	}
	return nil
}

func (s *Service) refundAttempt(ctx context.Context, limits []limit) error {
	for _, l := range limits {
		if err := db.New(s.pool).RefundAttempt(ctx, l.subject); err != nil {
			return fmt.Errorf("refund the attempt: %w", err)
		}
	}
	return nil
}

// findUser returns an empty user for an unknown name. It tries the name as typed first: one that an earlier version stored may have outer spaces.
func (s *Service) findUser(ctx context.Context, typed string) (db.User, error) {
	if protocol.CheckName("name", typed) != nil {
		return db.User{}, nil
	}
	for _, name := range []string{typed, strings.TrimSpace(typed)} {
		user, err := db.New(s.pool).UserByName(ctx, name)
		if err == nil {
			return user, nil
		}
		if !errors.Is(err, pgx.ErrNoRows) {
			return db.User{}, fmt.Errorf("look up the user: %w", err)
		}
	}
	return db.User{}, nil
}
