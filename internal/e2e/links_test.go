package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"sverka/internal/protocol"
	"sverka/internal/testkit/brokertest"
	"sverka/internal/testkit/pgtest"
)

func (p *process) awaitLog(text string) {
	p.t.Helper()
	eventually(p.t, text, func() bool { return strings.Contains(p.stderr.String(), text) })
}

func TestOneProcessServesItsLinksWhateverBecomesOfTheOthers(t *testing.T) {
	t.Parallel()
	p := newPair(t, shop, "", "delete from purchase")
	file := configFile(t, `
defaults:
  token: ${TOKEN}
  repair: true
source-defaults:
  db: ${SOURCE}
links:
  - {side: source, source-id: refused, token: wrong}
  - {side: source, source-id: absent, db: "sqlite:absent.db"}
  - {side: source, source-id: shop}
  - {side: target, source-id: shop, db: "${TARGET}"}
`)
	agents := start(t, []string{"TOKEN=" + p.broker.Token, "SOURCE=" + p.source, "TARGET=" + p.target}, "agent", "--links", file, "--broker", p.broker.URL)
	agents.awaitLog(`msg="the link is not served until this process starts again" link=refused/default`)
	agents.awaitLog(`" link=absent/default side=source`)
	agents.awaitLog("msg=finished link=shop/default")
	p.requireEqual()

	require.NoError(t, agents.cmd.Process.Signal(syscall.SIGTERM))
	require.Zero(t, agents.wait())
}

// dailyAt is a schedule with this time of day.
func dailyAt(at time.Time) string {
	return fmt.Sprintf("CRON_TZ=UTC %d %d * * *", at.UTC().Minute(), at.UTC().Hour())
}

// lastScheduledAudit makes it seem that the link's agent last kept its schedule at this time.
func (p *pair) lastScheduledAudit(line string, at time.Time) {
	p.t.Helper()
	body := map[string]any{"source_id": link, "value": map[string]any{"line": line, "settled": at}}
	brokertest.Call[protocol.Checkpoint](p.t, p.broker, http.MethodPut, "/checkpoints/agent:schedule", body)
}

func (p *pair) runOutcomes() (outcomes []protocol.RunOutcome) {
	p.t.Helper()
	for _, run := range brokertest.Call[protocol.Page[protocol.Run]](p.t, p.broker, http.MethodGet, "/runs?source_id="+link, nil).Items {
		outcomes = append(outcomes, run.Outcome)
	}
	return outcomes
}

func TestAScheduledAuditIsMadeOnceAndDecisionsDoNotWaitForTheNext(t *testing.T) {
	t.Parallel()
	p := newPair(t, events+"; create table other (id int primary key)", "", "insert into events values (9, now())")
	p.configure(`{"audit_period_seconds": 1}`)
	line := dailyAt(time.Now().Add(-time.Hour))
	p.lastScheduledAudit(line, time.Now().Add(-23*time.Hour))
	p.agent(protocol.Target, "--repair")
	source := p.agent(protocol.Source, "--repair", "--schedule", line)
	source.awaitLog("the next audit is at")
	require.Equal(t, []string{"extra public.events 9"}, p.open())
	require.Contains(t, source.stderr.String(), "raise that setting to 86400")

	source.kill()
	pgtest.Exec(t, p.source, "insert into other values (1)")
	eventually(t, "the audit period", func() bool { return len(p.partitions()["public.other"].Tasks) > 0 })
	p.decide("kind=extra", protocol.Approve)
	source = p.agent(protocol.Source, "--repair", "--schedule", line)
	awaitSessions(source, 1)
	require.Equal(t, "0 0", value(t, p.target, "select (select count(*) from events) || ' ' || count(*) from other"))

	brokertest.Call[protocol.Requested](t, p.broker, http.MethodPost, "/reconcile/tasks", map[string]string{"source_id": link, "partition_id": "public.other"})
	awaitSessions(source, 2)
	p.requireEqual()
}

func TestAnAuditThatItIsTooLateForIsAFailedRun(t *testing.T) {
	t.Parallel()
	p := newPair(t, shop, "", "")
	line := dailyAt(time.Now().Add(-10 * time.Hour))
	p.lastScheduledAudit(line, time.Now().Add(-30*time.Hour))
	source := p.agent(protocol.Source, "--schedule", line) // and no target answers
	source.awaitLog("was missed")
	source.awaitLog("the next audit is at")
	require.Equal(t, []protocol.RunOutcome{protocol.RunFailed}, p.runOutcomes())
}

func TestAnAuditThatRunsOutOfTimeWaitsForItsNextTime(t *testing.T) {
	t.Parallel()
	p := newPair(t, shop, "", "")
	line := dailyAt(time.Now().Add(-time.Hour))
	p.lastScheduledAudit(line, time.Now().Add(-23*time.Hour))
	source := p.agent(protocol.Source, "--schedule", line, "--max-run-time", "1s") // and no target answers
	source.awaitLog("the rest waits for the next audit")
	source.awaitLog("the next audit is at")
	require.Equal(t, []protocol.RunOutcome{protocol.RunFailed}, p.runOutcomes())
}
