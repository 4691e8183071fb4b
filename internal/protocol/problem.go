package protocol

import (
	"errors"
	"fmt"
	"net/http"
)

// Problem is an RFC 9457 error. Layers return it, the API encodes it, and the client hands it back.
type Problem struct {
	Title  string `json:"title" example:"Unprocessable Entity"`
	Status int    `json:"status" example:"422"`
	Detail string `json:"detail" example:"count cannot be negative"`

	Busy bool `json:"busy,omitzero" doc:"With 503: the broker works, but has no room for this call now."`

	// RetryAfter, in seconds, travels as the Retry-After header.
	RetryAfter int `json:"-"`

	tooLarge bool
}

func (p *Problem) Error() string { return p.Detail }

// NewProblem makes a problem whose detail names the field or the limit.
func NewProblem(status int, format string, args ...any) *Problem {
	return &Problem{Title: http.StatusText(status), Status: status, Detail: fmt.Sprintf(format, args...)}
}

// Invalid is a well-formed request that breaks a rule.
func Invalid(format string, args ...any) error {
	return NewProblem(http.StatusUnprocessableEntity, format, args...)
}

// NotFound is a request for something that does not exist.
func NotFound(format string, args ...any) error {
	return NewProblem(http.StatusNotFound, format, args...)
}

// Conflict is a request that the present state does not allow.
func Conflict(format string, args ...any) error {
	return NewProblem(http.StatusConflict, format, args...)
}

// Forbidden is a request beyond the caller's role or scope.
func Forbidden(format string, args ...any) error {
	return NewProblem(http.StatusForbidden, format, args...)
}

// Messagef formats a reason or a remark that is no error. The console's tests require a translation of its format,
// as they do of a problem's.
func Messagef(format string, args ...any) string { return fmt.Sprintf(format, args...) }

// AnswerTooLarge is a read that would take more than so many bytes.
func AnswerTooLarge(limit int) error {
	problem := NewProblem(http.StatusUnprocessableEntity, "the answer would be over the limit of %d MiB; ask for less", limit>>20)
	problem.tooLarge = true
	return problem
}

// IsAnswerTooLarge says that err is such a problem.
func IsAnswerTooLarge(err error) bool {
	p, ok := errors.AsType[*Problem](err)
	return ok && p.tooLarge
}

// IsBusy says that err is the problem of a broker which has no room for the call now.
func IsBusy(err error) bool {
	p, ok := errors.AsType[*Problem](err)
	return ok && p.Busy
}

// StatusOf is the HTTP status of the problem inside err, or 0 if there is none.
func StatusOf(err error) int {
	if p, ok := errors.AsType[*Problem](err); ok {
		return p.Status
	}
	return 0
}
