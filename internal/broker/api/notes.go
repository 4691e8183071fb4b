package api

import (
	"sverka/internal/broker"
	"sverka/internal/broker/replication"
	"sverka/internal/protocol"
)

func noteRoutes(s *broker.Services) []route {
	type checkpointPath struct {
		protocol.LinkKey
		Name string `path:"name" example:"orders"`
	}
	type notePoll struct {
		replication.NoteKey
		After int64   `query:"after" minimum:"0" doc:"Answer only a revision past this one."`
		Wait  float64 `query:"wait" minimum:"0" doc:"Seconds to wait for such a revision; at most 60."`
	}
	return []route{
		newRoute("PUT /checkpoints/{name}", "Keep a loader's cursor", sources,
			func(c call, p checkpointPath, update protocol.CheckpointUpdate) (protocol.Checkpoint, error) {
				return s.Replication.PutCheckpoint(c, p.Name, update)
			}).withExample(`{"source_id": "src-1c-prod", "value": {"updated_at": "2026-09-15T10:00:00Z", "id": "1042"}}`),

		newRoute("GET /checkpoints/{name}", "Read a loader's cursor", linkReaders,
			func(c call, p checkpointPath, _ none) (protocol.Checkpoint, error) {
				return s.Replication.Checkpoint(c, p.LinkKey, p.Name)
			}),

		newRoute("PUT /links/{source_id}/{target_id}/notes/{side}/{name}", "Publish a note for the other side", sides,
			func(c call, key replication.NoteKey, update protocol.NoteUpdate) (protocol.Note, error) {
				if err := c.RequireSide(key.Side); err != nil {
					return protocol.Note{}, err
				}
				return s.Replication.PutNote(c, key, update)
			}).withExample(`{"value": {"tables": ["orders"]}}`),

		newRoute("GET /links/{source_id}/{target_id}/notes/{side}/{name}", "Read a side's note", linkReaders,
			func(c call, p notePoll, _ none) (*protocol.Note, error) {
				return s.Replication.Note(c, p.NoteKey, p.After, p.Wait)
			}),
	}
}
