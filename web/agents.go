package web

import (
	"context"
	"net/http"

	"github.com/labstack/echo/v4"

	"sverka/internal/protocol"
)

var sides = []protocol.Side{protocol.Source, protocol.Target}

// agentState names how a side's agent stands. Only a "connected" one would answer.
func agentState(agent *protocol.Agent) string {
	switch {
	case agent == nil:
		return "none"
	case agent.Works():
		return "connected"
	case agent.Connected:
		return "troubled"
	case agent.Heartbeat != nil && agent.Heartbeat.Stopped:
		return "stopped"
	}
	return "silent"
}

// mayReturn reports whether each side has had an agent, so that a request that waits may yet be answered.
func mayReturn(agents protocol.Agents) bool { return agents.Source != nil && agents.Target != nil }

// anywayField marks a request that is to wait for agents that are not connected.
const anywayField = "anyway"

// ifAgentsAnswer passes on a request for the agents only if they are connected, or the operator insists.
// Otherwise nothing is asked, and a page says what to run.
func (h console) ifAgentsAnswer(next linkHandler) linkHandler {
	return func(c echo.Context, key protocol.LinkKey) error {
		ctx := contextOf(c)
		activity, err := h.Runs.Activity(ctx, key)
		if err != nil {
			return err
		}
		if activity.Agents.Work() || c.FormValue(anywayField) != "" {
			return next(c, key)
		}
		request := here(ctx)
		return sendBack(c, refuse(http.StatusConflict, "refused.no_agents"), formPage(c), func() error {
			return render(c, noAgentsPage(key, activity.Agents, request))
		})
	}
}

func (h console) forgetAgent(c echo.Context, key protocol.LinkKey) error {
	if err := h.Runs.ForgetAgent(contextOf(c), key, protocol.Side(c.QueryParam("side"))); err != nil {
		return err
	}
	return done(c, linkAt("/tables", key), "done.agent_forgotten")
}

// brokerFlag leads a command to this broker, so that its run is recorded here.
func brokerFlag(ctx context.Context) string {
	return " --broker " + protocol.ShellWord(visitOf(ctx).origin)
}

// linkFlags lead a command to this broker and link.
func linkFlags(ctx context.Context, key protocol.LinkKey) string {
	return brokerFlag(ctx) +
		" --source-id " + protocol.ShellWord(key.SourceID) +
		" --target-id " + protocol.ShellWord(key.TargetID)
}

func auditCommand(ctx context.Context, key protocol.LinkKey) string {
	return "sverka audit --source URL --target URL" + linkFlags(ctx, key)
}

func agentCommand(ctx context.Context, key protocol.LinkKey, side protocol.Side) string {
	return "sverka agent --side " + string(side) + " --db URL" + linkFlags(ctx, key)
}
