package protocol

import (
	"time"

	"github.com/go-json-experiment/json/jsontext"
)

// Checkpoint is a loader's cursor.
type Checkpoint struct {
	Name  string         `json:"name" example:"orders"`
	Value jsontext.Value `json:"value"`
}

// CheckpointUpdate stores a checkpoint.
type CheckpointUpdate struct {
	LinkKey
	Value jsontext.Value `json:"value" doc:"Any JSON."`
}

// Note is what one side of a link publishes for the other, such as its catalog.
type Note struct {
	Revision  int64          `json:"revision" doc:"Grows with every write."`
	Value     jsontext.Value `json:"value"`
	UpdatedAt time.Time      `json:"updated_at"`
}

// NoteUpdate stores a note.
type NoteUpdate struct {
	Value      jsontext.Value `json:"value" doc:"Any JSON."`
	IfRevision *int64         `json:"if_revision,omitempty" doc:"Replace only the note of this revision, so that a call that comes late undoes nothing."`
}
