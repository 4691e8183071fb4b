package client

import (
	"context"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"sverka/internal/protocol"
)

// Link makes the calls of one link.
type Link struct {
	client *Client
	Key    protocol.LinkKey
}

// Link narrows the client to a link.
func (c *Client) Link(key protocol.LinkKey) *Link { return &Link{client: c, Key: key.Link()} }

func (l *Link) query(pairs ...string) url.Values {
	return values(append([]string{"source_id", l.Key.SourceID, "target_id", l.Key.TargetID}, pairs...)...)
}

func (l *Link) path() string {
	return "/links/" + url.PathEscape(l.Key.SourceID) + "/" + url.PathEscape(l.Key.TargetID)
}

func get[T any](ctx context.Context, l *Link, path string, query url.Values) (T, error) {
	return call[T](ctx, l.client, request{method: http.MethodGet, path: path, query: query})
}

func post[T any](ctx context.Context, l *Link, path string, body any) (T, error) {
	return call[T](ctx, l.client, request{method: http.MethodPost, path: path, body: body})
}

// tell makes a call whose answer is of no use.
func (l *Link) tell(ctx context.Context, method, path string, body any) error {
	_, err := call[struct{}](ctx, l.client, request{method: method, path: path, body: body})
	return err
}

// Settings reads the link's settings.
func (l *Link) Settings(ctx context.Context) (protocol.Settings, error) {
	return get[protocol.Settings](ctx, l, l.path(), nil)
}

func (l *Link) notePath(side protocol.Side, name string) string {
	return l.path() + "/notes/" + string(side) + "/" + url.PathEscape(name)
}

// PutNote publishes a side's note in place of a revision, and returns the new one. Over any other revision it is a 409.
func (l *Link) PutNote(ctx context.Context, side protocol.Side, name string, value jsontext.Value, revision int64) (int64, error) {
	update := protocol.NoteUpdate{Value: value, IfRevision: &revision}
	note, err := call[protocol.Note](ctx, l.client, request{method: http.MethodPut, path: l.notePath(side, name), body: update})
	return note.Revision, err
}

// SetNote publishes a side's note in place of whichever is there.
func (l *Link) SetNote(ctx context.Context, side protocol.Side, name string, value jsontext.Value) error {
	return l.tell(ctx, http.MethodPut, l.notePath(side, name), protocol.NoteUpdate{Value: value})
}

// Note waits for a side's note to pass a revision. It returns nil if that does not happen in time.
func (l *Link) Note(ctx context.Context, side protocol.Side, name string, after int64, wait time.Duration) (*protocol.Note, error) {
	return get[*protocol.Note](ctx, l, l.notePath(side, name), values("after", strconv.FormatInt(after, 10), "wait", seconds(wait)))
}

// Checkpoint reads a loader's cursor, which is nil if none was saved.
func (l *Link) Checkpoint(ctx context.Context, name string) (jsontext.Value, error) {
	checkpoint, err := get[protocol.Checkpoint](ctx, l, "/checkpoints/"+url.PathEscape(name), l.query())
	if protocol.StatusOf(err) == http.StatusNotFound {
		return nil, nil
	}
	return checkpoint.Value, err
}

// PutCheckpoint saves a loader's cursor.
func (l *Link) PutCheckpoint(ctx context.Context, name string, value jsontext.Value) error {
	return l.tell(ctx, http.MethodPut, "/checkpoints/"+url.PathEscape(name), protocol.CheckpointUpdate{LinkKey: l.Key, Value: value})
}
