package explain

import (
	"context"
	"errors"
	"fmt"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"sverka/internal/agent/audit"
	"sverka/internal/agent/side"
	"sverka/internal/protocol"
)

// Target is the other half, as an explanation needs it.
type Target interface {
	// Ask returns what Answer gives on the target. The broker can read neither the question nor the answer.
	Ask(ctx context.Context, question []byte) ([]byte, error)
}

// question is what the source wants of the target. It asks one thing at a time.
type question struct {
	Rows   []wantedRows  `json:"rows,omitempty"`
	Ranges []wantedRange `json:"ranges,omitempty"`

	// Upload has the target give the broker the copies that it has been asked for.
	Upload bool `json:"upload,omitzero"`

	// NoBodies promises that no value of the answer will reach the broker.
	NoBodies bool `json:"no_bodies,omitzero"`
}

type answer struct {
	Rows   []readRows           `json:"rows,omitempty"`   // for each of the question's
	Ranges []*protocol.RowRange `json:"ranges,omitempty"` // likewise; nil where there is none
	Error  string               `json:"error,omitempty"`
}

// unreadableError says that a side could not read some rows again. The audit's verdict stands.
type unreadableError struct{ cause error }

func (e *unreadableError) Error() string { return e.cause.Error() }
func (e *unreadableError) Unwrap() error { return e.cause }

func isUnreadable(err error) bool {
	var unreadable *unreadableError
	return errors.As(err, &unreadable)
}

// Answer does the target's part. A failure goes into the answer, for the source to judge.
func Answer(ctx context.Context, target *side.Side, asked []byte, noBodies bool) ([]byte, error) {
	var q question
	if err := json.Unmarshal(asked, &q); err != nil {
		return nil, fmt.Errorf("read the source's question: %w", err)
	}
	var a answer
	var err error
	switch {
	case noBodies && !q.NoBodies:
		err = errors.New("the target's agent has --no-bodies, so it shows no value until the source's has it too")
	case q.Upload:
		_, err = audit.UploadCopies(ctx, target, 0)
	case len(q.Ranges) > 0:
		a.Ranges, err = findRangesOn(ctx, target, q.Ranges)
	default:
		a.Rows, err = read(ctx, target, q.Rows)
	}
	if err != nil {
		a = answer{Error: err.Error()}
	}
	return json.Marshal(a, jsontext.AllowInvalidUTF8(true))
}

func (e *Explainer) ask(ctx context.Context, q question) (answer, error) {
	q.NoBodies = e.NoBodies
	asked, err := json.Marshal(q)
	if err != nil {
		return answer{}, err
	}
	answered, err := e.Target.Ask(ctx, asked)
	if err != nil {
		return answer{}, err
	}
	var a answer
	err = json.Unmarshal(answered, &a)
	switch {
	case err != nil:
		return answer{}, fmt.Errorf("read the target's answer: %w", err)
	case a.Error != "":
		return answer{}, &unreadableError{errors.New(a.Error)}
	case len(a.Rows) != len(q.Rows) || len(a.Ranges) != len(q.Ranges):
		return answer{}, errors.New("the target has answered another question")
	}
	return a, nil
}
