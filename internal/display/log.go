package display

import (
	"log/slog"

	"sverka/internal/agent"
	"sverka/internal/protocol"
)

// Log is the progress of a long-running agent.
type Log struct{ *slog.Logger }

// Step logs the beginning of a piece of work.
func (l Log) Step(text string, _ int64) { l.Info(text) }

// Add logs nothing: the result has the counts.
func (Log) Add(int64) {}

// Warn logs a warning.
func (l Log) Warn(text string) { l.Logger.Warn(text) }

// Result logs what a session found and did.
func (l Log) Result(r *agent.Result) {
	var open, unread int64
	for _, t := range r.Tables {
		open += t.Differences()
		unread += t.Unread
		for _, column := range t.Columns[:min(len(t.Columns), maxChangedColumns)] {
			l.Info("a column differs", "table", t.Entity, "column", column.Name, "rows", column.Rows)
		}
		if t.Resumed != nil {
			l.Info("a table was not read again", "table", t.Entity, "run", t.Resumed.Run, "read_at", t.Resumed.ReadAt)
		}
		if t.Error != "" {
			l.Error("a table was not compared", "table", t.Entity, "error", t.Error)
		}
	}
	for _, d := range r.Schema {
		l.Logger.Warn("the schemas differ", "table", d.Entity, "kind", d.Kind, "detail", d.Detail)
	}
	for _, group := range groupTroubles(r.Troubles) {
		if group.state != protocol.ObjectHeld {
			first := group.rows[0]
			l.Logger.Warn("rows "+group.verb(), "table", first.Entity, "rows", len(group.rows), "uid", first.UID, "message", first.Message)
		}
	}
	l.Info("finished", "tables", len(r.Tables), "applied", r.Applied, "open", open, "unread", unread)
}
