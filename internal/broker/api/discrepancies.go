package api

import (
	"sverka/internal/broker"
	"sverka/internal/broker/reconcile"
	"sverka/internal/protocol"
)

func discrepancyRoutes(s *broker.Services) []route {
	const exampleDecision = `{"ids": ["disc-1-7-1042"], "decision": "approve", "comment": "Left over from a test"}`
	type idempotent struct {
		Key string `header:"Idempotency-Key" doc:"Makes a repeat of the call get the first answer, and change nothing."`
	}
	type discrepancyRead struct {
		idParam
		Fetch bool `query:"fetch" doc:"If there is no diff yet and both agents are connected, ask them for their copies."`
	}
	type decisionPage struct {
		idParam
		protocol.Paging
	}
	return []route{
		newRoute("GET /reconcile/discrepancies", "List discrepancies, oldest first", linkReaders,
			func(c call, q protocol.DiscrepancyQuery, _ none) (protocol.Page[protocol.Discrepancy], error) {
				return s.Reconcile.Discrepancies(c, q)
			}),

		newRoute("GET /reconcile/sample", "Sample an entity's discrepancies, some for each column that differs", linkReaders,
			func(c call, q protocol.SampleQuery, _ none) (protocol.Sample, error) {
				return s.Reconcile.Sample(c, q)
			}),

		newRoute("GET /reconcile/discrepancies/{id}", "Read a discrepancy with its history, last delivery and diff", linkReaders,
			func(c call, p discrepancyRead, _ none) (protocol.DiscrepancyDetail, error) {
				if err := c.requireDiscrepancies(p.ID); err != nil {
					return protocol.DiscrepancyDetail{}, err
				}
				if p.Fetch {
					return s.OpenDiscrepancy(c, p.ID)
				}
				return s.Reconcile.Discrepancy(c, p.ID)
			}),

		newRoute("GET /reconcile/changes", "Follow discrepancies as they change", linkReaders,
			func(c call, q protocol.ChangeQuery, _ none) (protocol.Page[protocol.Discrepancy], error) {
				return s.Reconcile.Changes(c, q)
			}),

		newRoute("POST /reconcile/bodies", "Ask both sides for their bodies, for a field-level diff", roles{protocol.RoleOperator, protocol.RoleSource},
			func(c call, _ none, r protocol.BodyRequest) (protocol.Requested, error) {
				if err := c.requireDiscrepancies(r.IDs...); err != nil {
					return protocol.Requested{}, err
				}
				return s.Reconcile.RequestBodies(c, r)
			}).withExample(`{"ids": ["disc-1-7-1042"]}`),

		newRoute("POST /reconcile/decisions", "Approve, accept or reset discrepancies, all or none", operators,
			func(c call, p idempotent, r protocol.DecisionRequest) (protocol.Decided, error) {
				if err := c.requireDiscrepancies(r.IDs...); err != nil {
					return protocol.Decided{}, err
				}
				return s.Reconcile.Decide(c, r, c.Actor(), p.Key)
			}).withExample(exampleDecision),

		newRoute("POST /reconcile/decisions/preview", "Say what a decision would insert, overwrite and delete", linkReaders,
			func(c call, _ none, r protocol.DecisionRequest) (protocol.DecisionPreview, error) {
				if err := c.requireDiscrepancies(r.IDs...); err != nil {
					return protocol.DecisionPreview{}, err
				}
				return s.Reconcile.Preview(c, r)
			}).withExample(exampleDecision),

		newRoute("GET /reconcile/decisions/{id}/discrepancies", "List the discrepancies of a decision in the link's log", linkReaders,
			func(c call, p decisionPage, _ none) (protocol.Page[protocol.Discrepancy], error) {
				key, err := s.Links.KeyOf(c, reconcile.DecisionPrefix, p.ID)
				if err == nil {
					err = c.RequireLink(key)
				}
				if err != nil {
					return protocol.Page[protocol.Discrepancy]{}, err
				}
				return s.Reconcile.DecidedBy(c, p.ID, p.Paging)
			}),
	}
}

// requireDiscrepancies refuses ids that are malformed, or belong to a link beyond the caller's scope.
func (c call) requireDiscrepancies(ids ...string) error {
	keys, err := c.services.Reconcile.LinksOf(c, ids...)
	for _, key := range keys {
		if err == nil {
			err = c.RequireLink(key)
		}
	}
	return err
}
