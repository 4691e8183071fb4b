package replication

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"

	"github.com/jackc/pgx/v5"

	"sverka/internal/broker/database"
	"sverka/internal/broker/links"
	"sverka/internal/broker/replication/internal/db"
	"sverka/internal/protocol"
)

func checkValue(value []byte) error {
	if len(value) == 0 {
		return protocol.Invalid("value is required")
	}
	return nil
}

// PutCheckpoint keeps a loader's cursor, byte for byte.
func (s *Service) PutCheckpoint(ctx context.Context, name string, update protocol.CheckpointUpdate) (protocol.Checkpoint, error) {
	if err := cmp.Or(protocol.CheckName("name", name), checkValue(update.Value)); err != nil {
		return protocol.Checkpoint{}, err
	}
	link, err := links.Ensure(ctx, s.pool, update.LinkKey)
	if err != nil {
		return protocol.Checkpoint{}, err
	}
	if err := db.New(s.pool).PutCheckpoint(ctx, db.PutCheckpointParams{LinkID: link.ID, Name: name, Value: update.Value}); err != nil {
		return protocol.Checkpoint{}, fmt.Errorf("store the checkpoint %q: %w", name, err)
	}
	return protocol.Checkpoint{Name: name, Value: update.Value}, nil
}

// Checkpoint reads a loader's cursor, or gives a 404 problem.
func (s *Service) Checkpoint(ctx context.Context, key protocol.LinkKey, name string) (protocol.Checkpoint, error) {
	if err := protocol.CheckName("name", name); err != nil {
		return protocol.Checkpoint{}, err
	}
	link, err := links.Find(ctx, s.pool, key)
	if err != nil {
		return protocol.Checkpoint{}, err
	}
	value, err := read(ctx, s, key, func(tx pgx.Tx) ([]byte, error) {
		return db.New(tx).GetCheckpoint(ctx, db.GetCheckpointParams{LinkID: link.ID, Name: name})
	})
	switch {
	case errors.Is(err, pgx.ErrNoRows):
		return protocol.Checkpoint{}, protocol.NotFound("there is no checkpoint named %q", name)
	case err != nil:
		return protocol.Checkpoint{}, fmt.Errorf("read the checkpoint %q: %w", name, err)
	}
	return protocol.Checkpoint{Name: name, Value: value}, nil
}

// NoteKey names a note.
type NoteKey struct {
	protocol.LinkKey
	Side protocol.Side `path:"side" enum:"source,target"`
	Name string        `path:"name" example:"catalog"`
}

func (k NoteKey) validate() error {
	return cmp.Or(k.Side.Validate(), protocol.CheckName("name", k.Name))
}

func (k NoteKey) topic() string { return fmt.Sprintf("notes/%s/%s/%s", k.LinkKey, k.Side, k.Name) }

// PutNote publishes a note under its next revision. With IfRevision, a repeat keeps the revision, and a stale call is a 409 problem.
func (s *Service) PutNote(ctx context.Context, key NoteKey, update protocol.NoteUpdate) (protocol.Note, error) {
	if err := cmp.Or(key.validate(), checkValue(update.Value)); err != nil {
		return protocol.Note{}, err
	}
	leave, err := s.queues.Write(ctx, key.Link())
	if err != nil {
		return protocol.Note{}, err
	}
	defer leave()
	return database.InTx(ctx, s.pool, func(tx pgx.Tx) (protocol.Note, error) {
		link, err := links.Ensure(ctx, tx, key.LinkKey)
		if err != nil {
			return protocol.Note{}, err
		}
		row, err := db.New(tx).PutNote(ctx, db.PutNoteParams{
			LinkID: link.ID, Side: string(key.Side), Name: key.Name, Value: update.Value, IfRevision: update.IfRevision,
		})
		if errors.Is(err, pgx.ErrNoRows) {
			return protocol.Note{}, protocol.Conflict("the note %q is not at if_revision; read it again", key.Name)
		}
		if err != nil {
			return protocol.Note{}, fmt.Errorf("store the note %q: %w", key.Name, err)
		}
		return protocol.Note{Revision: row.Revision, Value: update.Value, UpdatedAt: row.UpdatedAt}, database.Notify(ctx, tx, key.topic())
	})
}

// Note reads a note whose revision is past after, waiting up to so many seconds for one. It is nil if none comes.
func (s *Service) Note(ctx context.Context, key NoteKey, after int64, wait float64) (*protocol.Note, error) {
	if err := key.validate(); err != nil {
		return nil, err
	}
	var note *protocol.Note
	err := s.signals.Wait(ctx, key.topic(), protocol.WaitTime(wait), func() (bool, error) {
		link, err := links.Find(ctx, s.pool, key.LinkKey)
		if protocol.StatusOf(err) == http.StatusNotFound {
			return false, nil
		}
		if err != nil {
			return false, err
		}
		row, err := read(ctx, s, key.LinkKey, func(tx pgx.Tx) (db.GetNoteRow, error) {
			return db.New(tx).GetNote(ctx, db.GetNoteParams{LinkID: link.ID, Side: string(key.Side), Name: key.Name, After: after})
		})
		switch {
		case errors.Is(err, pgx.ErrNoRows):
			return false, nil
		case err != nil:
			return false, fmt.Errorf("read the note %q: %w", key.Name, err)
		}
		note = &protocol.Note{Revision: row.Revision, Value: row.Value, UpdatedAt: row.UpdatedAt}
		return true, nil
	})
	return note, err
}
