package runs

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/jackc/pgx/v5"

	"sverka/internal/broker/database"
	"sverka/internal/broker/links"
	"sverka/internal/broker/runs/internal/db"
	"sverka/internal/protocol"
)

// pollSilenceLimit is SilenceLimit for a client that sends no heartbeat. One long poll may last a minute.
const pollSilenceLimit = time.Minute + protocol.SilenceLimit

// Heartbeat notes that a side's agent is alive, or has stopped. It creates the link if need be.
func (s *Service) Heartbeat(ctx context.Context, key protocol.LinkKey, side protocol.Side, beat protocol.Heartbeat) error {
	endpoint := protocol.Endpoint{Address: beat.Address}
	err := cmp.Or(side.Validate(), endpoint.Validate(), protocol.CheckOptionalName("version", beat.Version), protocol.CheckText("error", beat.Error))
	if err != nil {
		return err
	}
	beat.Error = protocol.Clip(beat.Error, 2*protocol.MaxNameBytes)
	encoded, err := json.Marshal(beat)
	if err != nil {
		return err
	}
	leave, err := s.queues.Write(ctx, key.Link())
	if err != nil {
		return err
	}
	defer leave()
	_, err = database.InTx(ctx, s.pool, func(tx pgx.Tx) (struct{}, error) {
		link, err := links.Ensure(ctx, tx, key)
		if err != nil {
			return struct{}{}, err
		}
		q := db.New(tx)
		if err := q.SaveHeartbeat(ctx, db.SaveHeartbeatParams{LinkID: link.ID, Side: string(side), Heartbeat: encoded}); err != nil {
			return struct{}{}, fmt.Errorf("save a heartbeat: %w", err)
		}
		return struct{}{}, saveEndpoint(ctx, q, link, side, endpoint)
	})
	return err
}

// NotePoll counts a client that sends no heartbeat as connected for as long as it asks for its side's tasks.
func (s *Service) NotePoll(ctx context.Context, query protocol.TaskQuery) error {
	if !isStandingPoll(query) || query.LinkKey.Validate() != nil {
		return nil
	}
	key := query.Link()
	err := db.New(s.pool).SavePoll(ctx, db.SavePollParams{
		SourceID: key.SourceID, TargetID: key.TargetID, Side: string(query.Side),
		PeriodSeconds: protocol.HeartbeatPeriod.Seconds(), SilenceSeconds: silenceSeconds,
	})
	if err != nil {
		return fmt.Errorf("note that the %s is connected: %w", query.Side, err)
	}
	return nil
}

// isStandingPoll leaves out what a one-off command asks: the tasks of its own run, and once, with no wait, those for bodies.
func isStandingPoll(query protocol.TaskQuery) bool {
	onlyBodies := slices.Equal(query.Kinds, []protocol.TaskKind{protocol.TaskBodies})
	return query.RunID == "" && (query.Wait > 0 || !onlyBodies)
}

// ForgetAgent makes it as if the side had never had an agent, so that a retired one raises no alert.
func (s *Service) ForgetAgent(ctx context.Context, key protocol.LinkKey, side protocol.Side) error {
	link, err := links.Find(ctx, s.pool, key)
	if err := cmp.Or(err, side.Validate()); err != nil {
		return err
	}
	if err := db.New(s.pool).DeleteAgent(ctx, db.DeleteAgentParams{LinkID: link.ID, Side: string(side)}); err != nil {
		return fmt.Errorf("forget an agent: %w", err)
	}
	return nil
}

func agentsOf(ctx context.Context, q *db.Queries, link links.Link) (protocol.Agents, error) {
	var agents protocol.Agents
	rows, err := q.ListAgents(ctx, link.ID)
	if err != nil {
		return agents, fmt.Errorf("list agents: %w", err)
	}
	for _, row := range rows {
		agent := &protocol.Agent{HeardAt: row.HeardAt.UTC()}
		if err := unmarshal(row.Heartbeat, &agent.Heartbeat); err != nil {
			return agents, fmt.Errorf("read a heartbeat: %w", err)
		}
		agent.Connected = isConnected(agent.Heartbeat, row.SilentSeconds)
		if row.Side == string(protocol.Source) {
			agents.Source = agent
		} else {
			agents.Target = agent
		}
	}
	return agents, nil
}

func isConnected(last *protocol.Heartbeat, silentSeconds float64) bool {
	if last == nil {
		return silentSeconds <= pollSilenceLimit.Seconds()
	}
	return !last.Stopped && silentSeconds <= silenceSeconds
}
