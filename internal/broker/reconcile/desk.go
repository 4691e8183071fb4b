package reconcile

import (
	"strconv"
	"strings"
	"time"

	"sverka/internal/protocol"
)

// clock is one moment of the database's time, with the cut-offs that the link's settings put behind it.
type clock struct {
	now     time.Time
	overdue time.Time // a round that began before this has timed out
	due     time.Time // a result from before this should be renewed
	stale   time.Time // and one from before this no longer counts as coverage
}

func newClock(now time.Time, settings protocol.Settings) clock {
	seconds := func(s float64) time.Duration { return time.Duration(s * float64(time.Second)).Round(time.Microsecond) }
	timeout := seconds(settings.ReportTimeoutSeconds)
	c := clock{now: now, overdue: now.Add(-timeout)}
	if settings.AuditPeriodSeconds > 0 {
		c.due = now.Add(-seconds(settings.AuditPeriodSeconds))
		c.stale = c.due.Add(-timeout)
	}
	return c
}

// part is a piece of what is stored under a step: a chunk of a list, an answer, or what a task asks for.
type part struct {
	start int64
	data  []byte
}

// desk is all that rounds work with during one call, so that they need no database. A step is a number that the link
// never gives twice; it names a task, and whatever bulky data goes with one.
type desk struct {
	clock
	lastStep int64
	turn     int64              // a step that stands for this call
	stored   map[int64][]string // the parts that were loaded
	fresh    map[int64][]part
	dropped  []int64
}

func newDesk(c clock, lastStep int64) *desk {
	return &desk{clock: c, lastStep: lastStep + 1, turn: lastStep + 1, stored: map[int64][]string{}, fresh: map[int64][]part{}}
}

func (d *desk) step() int64 {
	d.lastStep++
	return d.lastStep
}

// madeUpRun names a round whose reports have no run_id.
func (d *desk) madeUpRun() string { return madeUpPrefix + strconv.FormatInt(d.step(), 10) }

const madeUpPrefix = "auto-run-"

func isMadeUp(run string) bool { return strings.HasPrefix(run, madeUpPrefix) }

// keep stores data under a new step.
func (d *desk) keep(data []byte) int64 {
	step := d.step()
	d.add(step, 0, data)
	return step
}

func (d *desk) add(step, start int64, data []byte) {
	if len(data) > 0 {
		d.fresh[step] = append(d.fresh[step], part{start, data})
	}
}

// chunks gives the parts of a step, in no order. They must have been loaded if an earlier call stored any.
func (d *desk) chunks(step int64) []string {
	chunks := d.stored[step]
	for _, p := range d.fresh[step] {
		chunks = append(chunks[:len(chunks):len(chunks)], string(p.data))
	}
	return chunks
}

func (d *desk) read(step int64) string { return strings.Join(d.chunks(step), "") }

// isStored says that an earlier call may have stored parts under the step.
func (d *desk) isStored(step int64) bool { return 0 < step && step < d.turn }

// drop forgets steps. Parts that one call both adds and drops never reach the database.
func (d *desk) drop(steps ...int64) {
	for _, step := range steps {
		delete(d.fresh, step)
		delete(d.stored, step)
		if d.isStored(step) {
			d.dropped = append(d.dropped, step)
		}
	}
}
