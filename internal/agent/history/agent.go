package history

import (
	"context"
	"sync"
	"time"

	"sverka/internal/agent/side"
	"sverka/internal/client"
	"sverka/internal/protocol"
	"sverka/internal/version"
)

// repeatAfter is how long an agent keeps from saying the same again. It tries a failed step twice a minute.
const repeatAfter = time.Hour

// Agent is the history of a long-running agent: its heartbeat, and its sessions as runs, less those that are no news.
type Agent struct {
	link    *client.Link
	side    protocol.Side
	options Options

	stopHeartbeat func()

	mu   sync.Mutex
	beat protocol.Heartbeat

	// What was last said of the audits, and of the loads.
	audits, loads series
}

// series is what an agent remembers of its runs of one kind.
type series struct {
	outcome protocol.RunOutcome
	verdict string
	saidAt  time.Time
}

// repeats reports whether the run says just what was said a short while ago.
func (s *series) repeats(run protocol.Run) bool {
	return s.verdict == verdictText(run) && run.EndedAt.Sub(s.saidAt) < repeatAfter
}

func (s *series) remember(run protocol.Run) {
	if run.Partial && run.Outcome == protocol.RunEqual {
		return
	}
	if !s.repeats(run) {
		s.verdict = verdictText(run)
		s.saidAt = *run.EndedAt
	}
	s.outcome = run.Outcome
}

// StartAgent shows a side's agent on the broker as connected, until Stop.
func StartAgent(ctx context.Context, link *client.Link, name protocol.Side, beat protocol.Heartbeat, options Options) *Agent {
	beat.Version = version.String()
	a := &Agent{link: link, side: name, options: options, beat: beat}
	a.stopHeartbeat = repeat(ctx, 0, a.sendHeartbeat)
	return a
}

// sendHeartbeat leaves it to the agent's own calls to say what is wrong with the broker.
func (a *Agent) sendHeartbeat(ctx context.Context) {
	a.mu.Lock()
	beat := a.beat
	a.mu.Unlock()
	_ = a.link.Heartbeat(ctx, a.side, beat)
}

// Stop tells the broker that the agent is gone, if it can be told at once.
func (a *Agent) Stop(ctx context.Context) {
	a.stopHeartbeat()
	a.beat.Stopped = true
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
	defer cancel()
	a.sendHeartbeat(ctx)
}

// SetTrouble says in the heartbeat what keeps the agent from working, or with nil that nothing does.
func (a *Agent) SetTrouble(cause error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.beat.Error = ""
	if cause != nil {
		a.beat.Error = side.Message(cause.Error())
	}
}

// Begin begins the record of a session. A load, or an attempt after a failure, shows as running only once it has lasted a
// while, and may leave no record at all.
func (a *Agent) Begin(ctx context.Context, run protocol.Run) *Recording {
	r := New(a.link, run, a.options)
	r.series = &a.audits
	if run.Incremental {
		r.series = &a.loads
	}
	var delay time.Duration
	if run.Incremental || r.series.outcome == protocol.RunFailed {
		delay = protocol.HeartbeatPeriod
	}
	r.showRunning(ctx, delay)
	return r
}

// Fail records a failure as a run of its own, unless a session has just ended with it.
func (a *Agent) Fail(ctx context.Context, run protocol.Run, cause error) {
	a.SetTrouble(cause)
	r := New(a.link, run, a.options)
	r.series = &a.audits
	r.conclude(cause, false)
	if !a.loads.repeats(r.Run) {
		r.End(ctx, cause)
	}
}
