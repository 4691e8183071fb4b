package agent

import (
	"context"

	"sverka/internal/agent/history"
	"sverka/internal/agent/session"
	"sverka/internal/protocol"
)

// newRecord is what is known of a run as it begins.
func newRecord(id, command string, options Options) protocol.Run {
	return protocol.Run{
		ID:      id,
		Command: command,
		Source:  protocol.Endpoint{Address: options.SourceAddress},
		Target:  protocol.Endpoint{Address: options.TargetAddress},
		DryRun:  options.DryRun,
		Policy:  options.Policy,
	}
}

func (o Options) history() history.Options {
	return history.Options{Notify: o.Notify, NoBodies: o.NoBodies, Progress: o.Progress}
}

// noteSession adds to the record what the halves have learnt of each other, if they came so far.
func noteSession(record *protocol.Run, s *session.Source) {
	if s == nil || s.Side() == nil {
		return
	}
	tables := s.Side().Pairing
	record.Source.Instance = tables.SourceInstance
	record.Target.Instance = tables.TargetInstance
	record.Excluded = tables.NotSelected
}

// endRecording ends the run's recording with its result, which may be that of a run that broke off.
func endRecording(ctx context.Context, recording *history.Recording, result *Result, cause error) {
	record := &recording.Run
	record.Applied = result.Applied
	record.InDoubt = result.InDoubt
	record.Undoable = result.Undo
	record.Refused = result.Refused
	record.TargetOnly = result.TargetOnly
	record.Tables = result.Tables
	result.RunID = record.ID
	result.Record = recording.End(ctx, cause)
}
