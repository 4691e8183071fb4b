package protocol

import (
	"cmp"
	"slices"
	"time"
)

// RunOutcome is how a run stands.
type RunOutcome string

// The outcomes of a run.
const (
	RunRunning     RunOutcome = "running"
	RunEqual       RunOutcome = "equal"
	RunDiffers     RunOutcome = "differs"
	RunFailed      RunOutcome = "failed"
	RunInterrupted RunOutcome = "interrupted"
)

// RunOutcomes lists every outcome.
func RunOutcomes() []RunOutcome {
	return []RunOutcome{RunRunning, RunEqual, RunDiffers, RunFailed, RunInterrupted}
}

// BrokeOff reports whether the run did not do all its job.
func (o RunOutcome) BrokeOff() bool { return o == RunFailed || o == RunInterrupted }

// The commands that are recorded as runs. Each session of a pair of agents is one run of CommandAgent.
const (
	CommandAudit = "audit"
	CommandSync  = "sync"
	CommandAgent = "agent"
	CommandApply = "apply"
	CommandUndo  = "undo"
)

const (
	// HeartbeatPeriod is how often a run, or an agent, tells the broker that it is alive.
	HeartbeatPeriod = 5 * time.Second
	// SilenceLimit is how long after its last word a run reads as interrupted, and an agent as not connected.
	SilenceLimit = 30 * time.Second
)

// Run is the record of one command, or of one session of a pair of agents.
type Run struct {
	ID string `json:"id,omitempty" example:"20260915-100000-K3J7QX"`
	LinkKey
	Command string     `json:"command" example:"sync" doc:"audit, sync, agent, apply or undo; a client of your own names itself."`
	Outcome RunOutcome `json:"outcome" enum:"running,equal,differs,failed,interrupted"`

	StartedAt time.Time  `json:"started_at"`
	EndedAt   *time.Time `json:"ended_at" doc:"For a run that fell silent, when it was last heard."`
	Silent    bool       `json:"silent,omitzero" doc:"The run fell silent, so what it found and wrote is not known. The broker sets it."`

	Applied int64  `json:"applied" doc:"Rows written to the target."`
	InDoubt int64  `json:"in_doubt,omitzero" doc:"More rows that may have been written just as the run broke off."`
	Refused int64  `json:"refused,omitzero" doc:"Rows that did not arrive."`
	Error   string `json:"error" example:""`

	Source  Endpoint `json:"source,omitzero"`
	Target  Endpoint `json:"target,omitzero"`
	Version string   `json:"version,omitempty"`
	By      string   `json:"by,omitempty" doc:"The name of the token that began the run. The broker sets it."`

	DryRun      bool `json:"dry_run,omitzero" doc:"The tables' written is what a sync would write."`
	Incremental bool `json:"incremental,omitzero" doc:"A load of what changed lately. It compares nothing: equal only says that every row arrived."`
	Partial     bool `json:"partial,omitzero" doc:"Agents compared only the partitions that were due, and the link has differences in others."`
	Undoable    bool `json:"undoable,omitzero" doc:"The target's machine kept a journal, for sverka undo."`

	Policy     Policy `json:"policy,omitzero" doc:"The link's policies that the run overrode."`
	LinkPolicy Policy `json:"link_policy,omitzero" doc:"What the link had in their place. The broker sets it."`

	Warnings   []string `json:"warnings,omitempty"`
	TargetOnly []string `json:"target_only,omitempty" doc:"Tables that only the target has."`
	Excluded   []string `json:"excluded,omitempty" doc:"Tables of the source that were not selected."`

	Totals RunTotals     `json:"totals,omitzero" doc:"Sums over the tables. The broker sets them."`
	Tables []TableResult `json:"tables,omitempty" maxItems:"100000" doc:"In a list of runs they have no sample rows."`
}

// Endpoint says which database one side of a run was. It holds no credentials.
type Endpoint struct {
	Address  string `json:"address,omitempty" example:"postgres:db.example.com:5432/shop"`
	Instance string `json:"instance,omitempty" doc:"Alike for two addresses that lead to one database. It may change when the server restarts."`
}

// Validate checks both texts.
func (e Endpoint) Validate() error {
	return cmp.Or(CheckText("address", e.Address), CheckOptionalName("instance", e.Instance))
}

// RunTotals sums a run's tables.
type RunTotals struct {
	Tables      int64   `json:"tables"`
	SourceRows  int64   `json:"source_rows"`
	TargetRows  int64   `json:"target_rows"`
	Differences int64   `json:"differences"`
	Written     Written `json:"written"`
}

// SumTables returns the totals of the run's tables.
func (r *Run) SumTables() RunTotals {
	totals := RunTotals{Tables: int64(len(r.Tables))}
	for i := range r.Tables {
		table := &r.Tables[i]
		totals.SourceRows += table.SourceRows
		totals.TargetRows += table.TargetRows
		totals.Differences += table.Differences()
		totals.Written.Inserted += table.Written.Inserted
		totals.Written.Updated += table.Written.Updated
		totals.Written.Deleted += table.Written.Deleted
	}
	return totals
}

// Verdict is the outcome of a run that reached its end.
func (r *Run) Verdict() RunOutcome {
	switch {
	case slices.ContainsFunc(r.Tables, func(t TableResult) bool { return t.Error != "" }):
		return RunFailed
	case r.Refused > 0 || r.SumTables().Differences > 0:
		return RunDiffers
	default:
		return RunEqual
	}
}

// Validate checks what the broker relies on.
func (r *Run) Validate() error {
	if !slices.Contains(RunOutcomes(), r.Outcome) {
		return Invalid("%s must be one of %v", "outcome", RunOutcomes())
	}
	if r.StartedAt.IsZero() {
		return Invalid("%s is required", "started_at")
	}
	for i := range r.Tables {
		if err := CheckName("entity", r.Tables[i].Entity); err != nil {
			return err
		}
	}
	return cmp.Or(
		r.LinkKey.Validate(),
		CheckName("id", r.ID),
		CheckName("command", r.Command),
		CheckText("error", r.Error),
		r.Source.Validate(),
		r.Target.Validate(),
		r.Policy.Validate(),
	)
}

// RunReceipt answers the recording of a run.
type RunReceipt struct {
	By         string     `json:"by"`
	LinkPolicy Policy     `json:"link_policy,omitzero"`
	Previous   RunOutcome `json:"previous,omitempty" enum:"equal,differs,failed,interrupted" doc:"Of the link's last run of this kind to end before it."`
}

// RunFilter narrows a list of runs. With no source_id, the list has every link within the token's scope.
type RunFilter struct {
	LinkKey
	Outcome RunOutcome `query:"outcome" enum:"running,equal,differs,failed,interrupted"`
	Brief   bool       `query:"brief" doc:"Leave the tables out."`
}

// RunQuery asks for a page of runs.
type RunQuery struct {
	RunFilter
	Paging
}
