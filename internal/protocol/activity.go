package protocol

import "time"

// Heartbeat is what a long-running agent says of itself.
type Heartbeat struct {
	Version string `json:"version" example:"1.4.0"`
	Address string `json:"address,omitempty" example:"postgres:db.example.com:5432/shop" doc:"Its database, without credentials."`
	Repair  bool   `json:"repair"`
	Error   string `json:"error,omitempty" doc:"What keeps it from working now, such as a database that it cannot reach."`
	Stopped bool   `json:"stopped,omitzero" doc:"This is its last."`
}

// Agent is what serves one side of a link, or last did.
type Agent struct {
	Connected bool       `json:"connected"`
	HeardAt   time.Time  `json:"heard_at"`
	Heartbeat *Heartbeat `json:"heartbeat" doc:"Null for a client that sends none, and is known by its asking for tasks."`
}

// Works reports whether the agent would answer now. A nil one would not.
func (a *Agent) Works() bool { return a != nil && a.Connected && a.Trouble() == "" }

// Trouble is what the agent last said keeps it from working.
func (a *Agent) Trouble() string {
	if a.Heartbeat == nil {
		return ""
	}
	return a.Heartbeat.Error
}

// Agents are a link's two. One that was never heard of is null.
type Agents struct {
	Source *Agent `json:"source"`
	Target *Agent `json:"target"`
}

// Of returns a side's agent, or nil.
func (a Agents) Of(side Side) *Agent {
	if side == Source {
		return a.Source
	}
	return a.Target
}

// Work reports whether both sides would answer now.
func (a Agents) Work() bool { return a.Source.Works() && a.Target.Works() }

// Activity is who works on a link, and how its runs have gone.
type Activity struct {
	Agents Agents   `json:"agents"`
	Source Endpoint `json:"source,omitzero" doc:"As a run or an agent last said."`
	Target Endpoint `json:"target,omitzero"`

	Running int64 `json:"running" doc:"Runs that are under way."`
	LastRun *Run  `json:"last_run" doc:"The latest that has ended, without its tables."`

	Caveats map[Caveat]int64 `json:"caveats,omitempty" doc:"Tables that were written by an apply or an undo since they were compared, failed, differ in schema, or were qualified by a filter, a rule or an ignored column."`

	Audited       bool       `json:"audited" doc:"Some run has compared the link, or tried to."`
	LastSuccessAt *time.Time `json:"last_success_at" doc:"When a run last compared all its tables, equal or not."`
	LastEqualAt   *time.Time `json:"last_equal_at"`
}

// Troubled reports whether the latest run broke off, or an agent that used to work does not.
func (a Activity) Troubled() bool {
	for _, agent := range []*Agent{a.Agents.Source, a.Agents.Target} {
		if agent != nil && agent.Heartbeat != nil && !agent.Works() {
			return true
		}
	}
	return a.LastRun != nil && a.LastRun.Outcome.BrokeOff()
}

// LinkOverview is one line of the overview.
type LinkOverview struct {
	LinkKey
	Overview
	Activity
	AuditPeriodSeconds float64 `json:"audit_period_seconds"`
}

// OverviewQuery asks for a page of the overview.
type OverviewQuery struct {
	Paging
	Search string `query:"search" doc:"Part of a source_id or a target_id, in any letter case."`
}

// LinkTable is one entity of a link: its totals now, and what the latest run said of it.
type LinkTable struct {
	EntitySummary
	LastRun *TableRun `json:"last_run" doc:"Null if no run has compared it, as when a client of your own reports."`
}

// TableRun is one run's result for one table, without its sample rows.
type TableRun struct {
	ID      string      `json:"id"`
	EndedAt time.Time   `json:"ended_at"`
	Result  TableResult `json:"result"`

	WrittenSince bool `json:"written_since,omitzero" doc:"An apply or an undo has changed the table since."`
}

// Failed reports whether the latest attempt to compare the table failed.
func (t *LinkTable) Failed() bool {
	return t.Open[KindReportError] > 0 || t.LastRun != nil && t.LastRun.Result.Error != ""
}
