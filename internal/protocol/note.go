package protocol

import (
	"encoding/json"
	"time"
)

// Checkpoint is a loader's cursor.
type Checkpoint struct {
	Name  string          `json:"name" example:"orders"`
	Value json.RawMessage `json:"value"`
}

// CheckpointUpdate stores a checkpoint.
type CheckpointUpdate struct {
	LinkKey
	Value json.RawMessage `json:"value" doc:"Any JSON."`
}

// Note is what one side of a link publishes for the other, such as its catalog.
type Note struct {
	Revision  int64           `json:"revision" doc:"Grows with every write."`
	Value     json.RawMessage `json:"value"`
	UpdatedAt time.Time       `json:"updated_at"`
}

// NoteUpdate stores a note.
type NoteUpdate struct {
	Value      json.RawMessage `json:"value" doc:"Any JSON."`
	IfRevision *int64          `json:"if_revision,omitempty" doc:"Replace only the note of this revision, so that a call that comes late undoes nothing."`
}
