package odata

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"

	"github.com/cenkalti/backoff/v5"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"sverka/internal/connector"
)

// step is one call that changes a unit.
type step struct {
	call call

	// expected is the unit as it should be afterwards, or nil for none.
	expected object

	// checkLost, if set, is called when an answer was lost and the unit has not changed. Its error forbids sending again.
	checkLost func(context.Context) error
}

// step journals a call, makes it, and sets u.stored to what 1C then shows. It returns a *failure if 1C refused and
// changed nothing. After any other error the call may have been carried out, and the journal keeps it as in doubt.
func (b *batch) step(ctx context.Context, u *unit, s step) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	before := u.stored
	entry, err := b.record(u.set, before, s.expected)
	if err != nil {
		return err
	}
	sentBefore := u.sent
	u.sent = true
	lost := false
	after, err := retry(ctx, func() (object, error) {
		after, err := b.attempt(ctx, u, s, lost)
		if _, isLost := errors.AsType[*lostAnswer](err); isLost {
			lost = true
			return nil, err
		}
		return after, backoff.Permanent(err)
	})
	if _, refused := errors.AsType[*failure](err); refused {
		u.sent = sentBefore
		entry.rollback()
	}
	if err != nil {
		return err
	}
	u.stored = after
	return entry.commit(after)
}

// lostAnswer says that a call got no answer from 1C, and that a read afterwards showed no sign of it.
type lostAnswer struct{ cause error }

func (l *lostAnswer) Error() string { return l.cause.Error() }

func (l *lostAnswer) Unwrap() error { return l.cause }

// attempt sends a step's call once and reads the unit back, whatever the answer. Lost says that an earlier attempt got none.
func (b *batch) attempt(ctx context.Context, u *unit, s step, lost bool) (object, error) {
	answer, sendErr := b.send(ctx, s.call)
	refused, isRefusal := errors.AsType[*refusal](sendErr)
	isRefusal = isRefusal && !transient(sendErr)
	// A crash, unlike a refusal, may have come after the write.
	if isRefusal && !lost && (refused.code != "" || refused.status < http.StatusInternalServerError) {
		return nil, failureOf(refused)
	}

	after, err := b.whole(ctx, u.set, u.key)
	if err != nil {
		return nil, errors.Join(sendErr, fmt.Errorf("read it back: %w", err))
	}
	switch {
	case sendErr == nil && after == nil && u.stored == nil:
		return b.readAnswered(ctx, u.set, answer)
	case sendErr == nil || !isSame(u.stored, after):
		return after, nil
	}
	if s.checkLost != nil {
		if err := s.checkLost(ctx); err != nil {
			return nil, err
		}
	}
	if isRefusal {
		return nil, failureOf(refused)
	}
	return nil, &lostAnswer{cause: sendErr}
}

// readAnswered reads the row that an answer names, or returns nil.
func (b *batch) readAnswered(ctx context.Context, set *entitySet, answer []byte) (object, error) {
	var named object
	if json.Unmarshal(answer, &named) != nil || !set.hasKey(named) {
		return nil, nil
	}
	return b.whole(ctx, set, named)
}

func isSame(a, b object) bool {
	return maps.EqualFunc(a, b, func(a, b jsontext.Value) bool { return bytes.Equal(a, b) })
}

func failureOf(r *refusal) *failure {
	switch {
	case r.status == http.StatusPreconditionFailed:
		return refuse(connector.Conflict, "it changed on the target just before the write")
	case r.code == codeNoLoadMode:
		return refuse(connector.Refused, "%s; leave out --triggers off", r.reason())
	case r.code == codeNoRights || r.status == http.StatusUnauthorized:
		return refuse(connector.Refused, "%s; check that the user may write it", r.reason())
	case isAddressRefused(r):
		return refuse(connector.Refused, "%s; the web server may take no address this long (in IIS, raise UrlSegmentMaxLength)", r.reason())
	}
	return refuse(connector.Refused, "%s", r.reason())
}
