package review

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"sverka/internal/agent/planfile"
	"sverka/internal/connector"
	"sverka/internal/connector/script"
)

// ScriptOutput is the Output of `sync --sql`.
type ScriptOutput struct {
	File io.Writer

	// Target says where the database is, for the script's heading.
	Target string

	script *script.Script
}

// Begin implements Output.
func (o *ScriptOutput) Begin(_ context.Context, run string, target connector.Database, _ []*connector.View) error {
	db, ok := connector.As[script.Database](target)
	if !ok {
		return errors.New("--sql needs a target that speaks SQL")
	}
	o.script = script.New(o.File, db)
	return o.script.Begin(fmt.Sprintf("Made by sverka for %s, at %s, in run %s.", o.Target, time.Now().UTC().Format(time.RFC3339), run))
}

// WriteBatch implements Output.
func (o *ScriptOutput) WriteBatch(ctx context.Context, changes []planfile.Change) error {
	rows := make([]script.Change, len(changes))
	for i, c := range changes {
		rows[i] = script.Change{View: c.View, UID: c.UID, Old: c.Old, New: c.Stored(), Outside: c.Outside}
	}
	return o.script.Add(ctx, rows)
}

// End implements Output.
func (o *ScriptOutput) End(context.Context) error { return o.script.End() }

// BatchSize implements Output. A script cannot try a row again later, so it orders as many together as memory allows.
func (*ScriptOutput) BatchSize(bool) (rows, bytes int) {
	return linkedFactor * planBatchRows, linkedFactor * planBatchBytes
}
