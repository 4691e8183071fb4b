package review

import (
	"context"
	"os"
	"time"

	"sverka/internal/agent/planfile"
	"sverka/internal/connector"
)

// A plan's batch is one transaction of `apply`. Rows that may refer to each other are kept together for longer.
const (
	planBatchRows  = 10_000
	planBatchBytes = 16 << 20
	linkedFactor   = 10
)

// PlanOutput is the Output of `sync --plan`.
type PlanOutput struct {
	File *os.File

	// Header needs the target, the link and the owner.
	Header planfile.Header

	writer *planfile.Writer
}

// Begin implements Output.
func (o *PlanOutput) Begin(_ context.Context, run string, _ connector.Database, views []*connector.View) (err error) {
	o.Header.Kind = planfile.Plan
	o.Header.Run = run
	o.Header.Created = time.Now().UTC().Truncate(time.Second)
	o.writer, err = planfile.NewWriter(o.File, o.Header, views)
	return err
}

// WriteBatch implements Output.
func (o *PlanOutput) WriteBatch(_ context.Context, changes []planfile.Change) error {
	return o.writer.WriteBatch(changes)
}

// End implements Output.
func (o *PlanOutput) End(context.Context) error { return o.writer.End() }

// BatchSize implements Output.
func (*PlanOutput) BatchSize(linked bool) (rows, bytes int) {
	if linked {
		return linkedFactor * planBatchRows, linkedFactor * planBatchBytes
	}
	return planBatchRows, planBatchBytes
}
