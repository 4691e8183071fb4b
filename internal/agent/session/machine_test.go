package session

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func replyTo(session, instance string) *Reply {
	return &Reply{Greeting: Greeting{Session: session}, Instance: instance}
}

func TestTheSourceHearsOnlyItsOwnTarget(t *testing.T) {
	t.Parallel()
	calling := sourceState{session: "now"}
	talking := sourceState{session: "now", targetInstance: "first"}
	abandoning := replyTo("now", "second")
	abandoning.Abandons = true

	for name, c := range map[string]struct {
		state sourceState
		reply *Reply
		ours  bool
		err   error
	}{
		"the first answer":                     {state: calling, reply: replyTo("now", "first"), ours: true},
		"a later answer":                       {state: talking, reply: replyTo("now", "first"), ours: true},
		"a late answer to an earlier session":  {state: calling, reply: replyTo("before", "first")},
		"the target turns to another source":   {state: talking, reply: replyTo("other", "first"), err: errOtherSource},
		"another run answers on a one-off's":   {state: sourceState{session: "now", oneOff: true}, reply: replyTo("other", "x"), err: ErrTakenOver},
		"the target restarts":                  {state: talking, reply: replyTo("now", "second"), err: errTargetRestarted},
		"it restarts before it was ever heard": {state: calling, reply: abandoning, err: errTargetRestarted},
	} {
		ours, err := c.state.onReply(c.reply)
		require.Equal(t, c.err, err, name)
		require.Equal(t, c.ours, ours, name)
	}
}

// obey gives a target some orders, and returns what it did about each, remembering as Target.join does.
func obey(t *testing.T, state targetState, orders ...*Order) []targetActions {
	t.Helper()
	var done []targetActions
	for _, order := range orders {
		actions, err := state.onOrder(order)
		require.NoError(t, err)
		if actions.greet {
			state.greeted = order.Greeting.exchange()
		}
		if actions.pair {
			state.paired = order.Greeting.exchange()
		}
		done = append(done, actions)
	}
	return done
}

func order(session string, exchange int, step Step) *Order {
	return &Order{Greeting: Greeting{Session: session, Exchange: exchange}, Step: step}
}

func TestAStandingTargetPairsOnceAnExchange(t *testing.T) {
	t.Parallel()
	done := obey(t, targetState{applies: true},
		order("a", 0, StepAudit), order("a", 0, StepApply), order("a", 0, StepAudit),
		order("a", 1, StepWait), order("a", 1, StepIdle),
		order("b", 0, StepApply))
	require.Equal(t, []targetActions{
		{readCatalog: true, greet: true, pair: true, step: StepAudit}, {step: StepApply}, {step: StepAudit},
		{readCatalog: true, greet: true, step: StepWait}, {pair: true, step: StepIdle},
		{readCatalog: true, greet: true, pair: true, step: StepApply},
	}, done)
}

func TestAOneOffTargetServesOneSession(t *testing.T) {
	t.Parallel()
	state := targetState{only: "a"}
	require.Equal(t, []targetActions{
		{greet: true, pair: true, step: StepAudit},
		{readCatalog: true, greet: true, step: StepWait},
	}, obey(t, state, order("a", 0, StepAudit), order("a", 1, StepWait)))

	_, err := state.onOrder(order("b", 0, StepAudit))
	require.ErrorIs(t, err, ErrTakenOver)
}

func TestATargetWritesOnlyWithLeave(t *testing.T) {
	t.Parallel()
	require.Equal(t, StepWait, obey(t, targetState{}, order("a", 0, StepApply))[0].step)
}

func TestARestartedTargetDoesNotGoOnWithTheOldSession(t *testing.T) {
	t.Parallel()
	done := obey(t, targetState{applies: true, abandoned: "a"},
		order("a", 0, StepApply), order("a", 0, StepAudit), order("a", 0, StepIdle), order("b", 0, StepAudit))
	var steps []Step
	for _, actions := range done {
		steps = append(steps, actions.step)
	}
	require.Equal(t, []Step{StepWait, StepWait, StepIdle, StepAudit}, steps)
	require.True(t, done[0].greet, "its greeting is what tells the source to begin anew")
}

func TestAnInterruptedGreetingIsGivenAgain(t *testing.T) {
	t.Parallel()
	// The source's next order stopped the target before it had noted its own answer.
	actions, err := targetState{applies: true}.onOrder(order("a", 0, StepApply))
	require.NoError(t, err)
	require.True(t, actions.greet && actions.pair)
}
