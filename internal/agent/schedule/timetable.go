package schedule

import (
	"context"
	"fmt"
	"math"
	"time"

	"github.com/go-json-experiment/json"

	"sverka/internal/client"
	"sverka/internal/protocol"
)

// checkpointName is where the broker keeps a timetable's progress, so that a restart neither repeats an audit nor loses one.
const checkpointName = "agent:schedule"

// Options say when an agent audits every table.
type Options struct {
	Cron *Cron

	// Grace is how long after its time an audit may still begin.
	Grace time.Duration
}

// Timetable knows which of a schedule's audits are still to be made.
type Timetable struct {
	Options

	link     *client.Link
	progress progress
}

type progress struct {
	Line string `json:"line"`

	// Settled is the moment up to which every audit was made or given up.
	Settled time.Time `json:"settled"`
}

// LoadTimetable reads the link's progress. A line that is new to the link owes no audit from before now.
func LoadTimetable(ctx context.Context, link *client.Link, options Options, now time.Time) (*Timetable, error) {
	t := &Timetable{Options: options, link: link}
	saved, err := link.Checkpoint(ctx, checkpointName)
	if err != nil {
		return nil, err
	}
	if saved == nil || json.Unmarshal(saved, &t.progress) != nil || t.progress.Line != options.Cron.String() || t.progress.Settled.After(now) {
		return t, t.Settle(ctx, now)
	}
	return t, nil
}

// Settle records that no audit is owed for a time up to this one.
func (t *Timetable) Settle(ctx context.Context, until time.Time) error {
	t.progress = progress{Line: t.Cron.String(), Settled: until}
	value, err := json.Marshal(t.progress)
	if err != nil {
		return err
	}
	return t.link.PutCheckpoint(ctx, checkpointName, value)
}

// Next returns the time of the first audit that is not settled, which may be past.
func (t *Timetable) Next() time.Time { return t.Cron.Next(t.progress.Settled) }

// IsDue reports whether that time has come.
func (t *Timetable) IsDue(now time.Time) bool { return !t.Next().After(now) }

// Deadline is when it becomes too late to begin the next audit.
func (t *Timetable) Deadline() time.Time { return t.Next().Add(t.Grace) }

// InGrace reports whether an audit's time has come lately, whether or not it was made.
func (t *Timetable) InGrace(now time.Time) bool { return !t.Cron.Next(now.Add(-t.Grace)).After(now) }

// PeriodWarning says that the link's audit period would make a timely audit look late. It is empty if it would not.
func (o Options) PeriodWarning(settings protocol.Settings, now time.Time) string {
	gap := math.Ceil(o.Cron.LongestGap(now).Seconds())
	if settings.AuditPeriodSeconds == 0 || gap <= settings.AuditPeriodSeconds+settings.ReportTimeoutSeconds {
		return ""
	}
	return fmt.Sprintf("--schedule leaves up to %.0f seconds between audits, and the link's audit_period_seconds is %.0f, "+
		"so coverage will fall and alerts will fire between them; raise that setting to %.0f", gap, settings.AuditPeriodSeconds, gap)
}
