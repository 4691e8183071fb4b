package api

import (
	"cmp"

	"sverka/internal/broker"
	"sverka/internal/protocol"
)

func runRoutes(s *broker.Services) []route {
	type agentPath struct {
		protocol.LinkKey
		Side protocol.Side `path:"side" enum:"source,target"`
	}
	return []route{
		newRoute("GET /runs", "List runs, newest first", linkReaders,
			func(c call, q protocol.RunQuery, _ none) (protocol.Page[protocol.Run], error) {
				if q.SourceID != "" {
					q.LinkKey = q.Link()
					return s.Runs.List(c, q)
				}
				within, ok := c.LinkScope()
				if !ok || within.TargetID != "" && cmp.Or(q.TargetID, within.TargetID) != within.TargetID {
					return protocol.Page[protocol.Run]{Items: []protocol.Run{}}, nil
				}
				q.LinkKey = protocol.LinkKey{SourceID: within.SourceID, TargetID: cmp.Or(q.TargetID, within.TargetID)}
				return s.Runs.List(c, q)
			}),

		newRoute("GET /runs/{id}", "Read a run with its tables and their sample rows", linkReaders,
			func(c call, p idParam, _ none) (protocol.Run, error) { return c.readRun(p.ID) }),

		newRoute("PUT /runs/{id}", "Record a run, or what has become of it", sides,
			func(c call, p idParam, run protocol.Run) (protocol.RunReceipt, error) {
				if err := mergeName("id", &run.ID, p.ID); err != nil {
					return protocol.RunReceipt{}, err
				}
				return s.Runs.Record(c, c.Name, run)
			}).withExample(`{"source_id": "src-1c-prod", "command": "audit", "outcome": "differs", "started_at": "2026-09-15T10:00:00Z",
				"tables": [{"entity": "Document_Order", "source_rows": 1240, "target_rows": 1238, "open": {"missing": 2}}]}`),

		newRoute("GET /links/{source_id}/{target_id}/activity", "Say whether a link's agents are connected, and how its runs have gone", linkReaders,
			func(c call, key protocol.LinkKey, _ none) (protocol.Activity, error) { return s.Runs.Activity(c, key) }),

		newRoute("POST /links/{source_id}/{target_id}/stricter", "List the links within the token's scope that have a repair's target and stricter policies", sides,
			func(c call, key protocol.LinkKey, repair protocol.PlannedRepair) (protocol.StricterLinks, error) {
				within, _ := c.LinkScope() // the caller may see this link, so it has a scope
				found, err := s.Runs.StricterLinks(c, key, within, repair)
				return protocol.StricterLinks{Links: found}, err
			}).withExample(`{"target": {"address": "postgres:db.example.com:5432/shop"}, "policy": {"extra": "delete"}}`),

		newRoute("PUT /links/{source_id}/{target_id}/agents/{side}", "Say that a side's agent is alive, or has stopped", sides,
			func(c call, p agentPath, beat protocol.Heartbeat) (none, error) {
				if err := c.RequireSide(p.Side); err != nil {
					return none{}, err
				}
				return none{}, s.Runs.Heartbeat(c, p.LinkKey, p.Side, beat)
			}).withExample(`{"version": "1.4.0", "address": "postgres:db.example.com:5432/shop", "repair": true}`),

		newRoute("DELETE /links/{source_id}/{target_id}/agents/{side}", "Forget an agent that was retired", operators,
			func(c call, p agentPath, _ none) (none, error) {
				return none{}, s.Runs.ForgetAgent(c, p.LinkKey, p.Side)
			}),
	}
}

// readRun refuses a run of a link beyond the caller's scope.
func (c call) readRun(id string) (protocol.Run, error) {
	run, err := c.services.Runs.Get(c, id)
	if err != nil {
		return protocol.Run{}, err
	}
	if err := c.RequireLink(run.LinkKey); err != nil {
		return protocol.Run{}, err
	}
	return run, nil
}
