package odata

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"

	"github.com/go-json-experiment/json"

	"sverka/internal/connector"
	"sverka/internal/outfile"
)

// Nothing promises that 1C keeps the Ref_Key of a new object. If it does not, each run would find the object missing
// and make one more stray. So the first new object of each set is a trial, and a file outlives the run that does not
// see a trial end well. While that file stands, the set gets no new objects.

// trial is the content of that file.
type trial struct {
	Ref   string `json:"ref"`
	Rows  int    `json:"rows"` // of the set, beforehand
	Stray string `json:"stray,omitempty"`
}

// create inserts a unit. It stops the batch if 1C does not keep an object's key.
func (b *batch) create(ctx context.Context, u *unit, body object) error {
	insert := step{call: b.newCall(u, http.MethodPost, []string{u.set.table.Name}, body), expected: body}
	if !u.set.isObject() {
		return b.step(ctx, u, insert)
	}
	t, err := b.beginTrial(ctx, u)
	if err != nil {
		return err
	}
	if !b.keepsKeys[u.set.table.Name] {
		insert.checkLost = func(ctx context.Context) error { return b.checkNoStray(ctx, u.set, t) }
	}

	err = b.step(ctx, u, insert)
	if _, refused := errors.AsType[*failure](err); refused {
		if err := b.endTrial(u.set); err != nil {
			return err
		}
	}
	switch {
	case err != nil:
		return err
	case u.stored != nil && u.set.path(u.stored) == u.set.path(u.key):
		b.keepsKeys[u.set.table.Name] = true
		return b.endTrial(u.set)
	case u.stored != nil:
		t.Stray = u.stored.text(refKey)
		u.ended = true // it counts as written, and the journal has it
	default:
		t.Stray = "a key that it did not tell"
	}
	return errors.Join(b.strayError(u.set, t), b.saveTrial(u.set, t))
}

// beginTrial saves a trial unless the set needs none. It returns a *failure if an earlier one may have left a stray.
func (b *batch) beginTrial(ctx context.Context, u *unit) (trial, error) {
	t := trial{Ref: u.guid()}
	if err := b.settleEarlierTrial(ctx, u.set); err != nil || b.keepsKeys[u.set.table.Name] {
		return t, err
	}
	var err error
	t.Rows, err = b.countAll(ctx, u.set)
	if err != nil {
		return t, err
	}
	return t, b.saveTrial(u.set, t)
}

func (b *batch) settleEarlierTrial(ctx context.Context, set *entitySet) error {
	text, err := os.ReadFile(b.trialPath(set))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	var earlier trial
	if err := json.Unmarshal(text, &earlier); err != nil {
		return fmt.Errorf("%s is damaged; look for a stray in %s, and then remove it: %w", b.trialPath(set), set.table.Name, err)
	}
	if earlier.Stray != "" {
		return refuse(connector.Refused, "in an earlier run, %v", b.strayError(set, earlier))
	}
	kept, err := b.one(ctx, set, keyOfRef(earlier.Ref), refKey)
	if err != nil || kept != nil {
		return err
	}
	err = b.checkNoStray(ctx, set, earlier)
	if _, isStray := errors.AsType[*strayError](err); isStray {
		return refuse(connector.Refused, "in an earlier run, %v", err)
	}
	return err
}

// checkNoStray is for a trial that got no answer, and whose object 1C lacks. The set must not have grown.
func (b *batch) checkNoStray(ctx context.Context, set *entitySet, t trial) error {
	rows, err := b.countAll(ctx, set)
	if err == nil && rows > t.Rows {
		return b.strayError(set, t)
	}
	return err
}

func (b *batch) countAll(ctx context.Context, set *entitySet) (int, error) {
	q := &query{service: b.service, set: set}
	return q.count(ctx, "")
}

// strayError says that 1C has, or may have, stored an object under a key of its own.
type strayError struct {
	trial

	set  string
	path string
}

func (b *batch) strayError(set *entitySet, t trial) error {
	return &strayError{trial: t, set: set.table.Name, path: b.trialPath(set)}
}

func (e *strayError) Error() string {
	what := fmt.Sprintf("1C did not keep the %s %s, and stored the object under %s", refKey, e.Ref, e.Stray)
	if e.Stray == "" {
		what = fmt.Sprintf("the insert of %s got no answer; 1C lacks that %s but has more objects than before, so it may have stored it under another", e.Ref, refKey)
	}
	return fmt.Sprintf("%s. %s gets no new objects until you have seen to that stray, and removed %s", what, e.set, e.path)
}

func (b *batch) trialPath(set *entitySet) string {
	return filepath.Join(b.folder, "trial-"+connector.InstanceOf(set.table.Name)+".json")
}

func (b *batch) saveTrial(set *entitySet, t trial) error {
	return outfile.Replace(b.trialPath(set), func(w io.Writer) error { return json.MarshalWrite(w, t) })
}

func (b *batch) endTrial(set *entitySet) error {
	if err := os.Remove(b.trialPath(set)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
