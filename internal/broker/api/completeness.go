package api

import (
	"slices"

	"sverka/internal/broker"
	"sverka/internal/broker/completeness"
	"sverka/internal/protocol"
)

var (
	producers  = roles{protocol.RoleProducer}
	publishers = roles{protocol.RoleProducer, protocol.RoleOperator}
)

type datasetPath struct {
	Name string `path:"name" example:"sales"`
}

func (p datasetPath) dataset() string { return p.Name }

type dayPath struct {
	datasetPath
	Date protocol.Date `path:"date" example:"2026-09-15"`
}

func (p dayPath) day() protocol.DayKey { return protocol.DayKey{Dataset: p.Name, Date: p.Date} }

type (
	daysQuery struct {
		datasetPath
		protocol.DayRange
	}
	outlookQuery struct {
		datasetPath
		Date protocol.Date `query:"date" example:"2026-09-15" doc:"Today by default."`
	}
	publicationPath struct {
		datasetPath
		ID string `path:"id"`
	}
	setQuery struct {
		dayPath
		protocol.SetChoice
	}
	partsQuery struct {
		dayPath
		protocol.Paging
	}
	deliveryPath struct {
		dayPath
		DeliveryID string `path:"delivery_id"`
	}
	waiverPath struct {
		dayPath
		Key string `path:"key" example:"store_001"`
	}
)

// datasetRoute is newRoute for a path that names a dataset, which the caller must reach.
func datasetRoute[P interface{ dataset() string }, B, R any](pattern, summary string, allowed roles, handle func(call, P, B) (R, error)) route {
	return newRoute(pattern, summary, allowed, func(c call, params P, body B) (answer R, err error) {
		if err := c.RequireDataset(params.dataset()); err != nil {
			return answer, err
		}
		return handle(c, params, body)
	})
}

func completenessRoutes(s *broker.Services) []route {
	return slices.Concat(datasetRoutes(s.Completeness), rosterRoutes(s.Completeness), deliveryRoutes(s.Completeness), verdictRoutes(s.Completeness))
}

func datasetRoutes(s *completeness.Service) []route {
	return []route{
		newRoute("GET /datasets", "List datasets", datasetReaders,
			func(c call, paging protocol.Paging, _ none) (protocol.Page[protocol.Dataset], error) {
				only, ok := c.DatasetScope()
				if !ok {
					return protocol.Page[protocol.Dataset]{Items: []protocol.Dataset{}}, nil
				}
				return s.Datasets(c, only, paging)
			}),

		datasetRoute("PUT /datasets/{name}", "Make a dataset, or replace its settings", operators,
			func(c call, p datasetPath, settings protocol.DatasetSettings) (protocol.Dataset, error) {
				return s.PutDataset(c, p.Name, settings)
			}),

		datasetRoute("GET /datasets/{name}", "Read a dataset", datasetReaders,
			func(c call, p datasetPath, _ none) (protocol.Dataset, error) { return s.Dataset(c, p.Name) }),
	}
}

func rosterRoutes(s *completeness.Service) []route {
	return []route{
		datasetRoute("GET /datasets/{name}/roster", "Read a day's roster with the changes that lie ahead", datasetReaders,
			func(c call, p outlookQuery, _ none) (protocol.RosterOutlook, error) {
				return s.Outlook(c, protocol.DayKey{Dataset: p.Name, Date: p.Date})
			}),

		datasetRoute("POST /datasets/{name}/roster/edits", "Add, update or remove keys from a date on", operators,
			func(c call, p datasetPath, edit protocol.RosterEdit) (protocol.RosterOutlook, error) {
				return s.EditRoster(c, p.Name, edit, c.Name)
			}).withExample(`{"action": "add", "effective_from": "2026-09-28", "members": [{"key": "store_004", "owner": "north-team"}]}`),

		datasetRoute("PUT /datasets/{name}/roster/plan", "Replace the rosters of all days from a date on", operators,
			func(c call, p datasetPath, plan protocol.RosterPlan) (protocol.PlanOutcome, error) {
				return s.PutPlan(c, p.Name, plan)
			}),

		datasetRoute("POST /datasets/{name}/roster/plan/preview", "Say what a plan would replace", datasetReaders,
			func(c call, p datasetPath, plan protocol.RosterPlan) (protocol.PlanOutcome, error) {
				return s.PreviewPlan(c, p.Name, plan)
			}),

		datasetRoute("PUT /datasets/{name}/roster", "Store a snapshot of the roster", operators,
			func(c call, p datasetPath, roster protocol.Roster) (protocol.Roster, error) {
				return s.PutRoster(c, p.Name, roster)
			}),

		datasetRoute("GET /datasets/{name}/days/{date}/roster", "Read the roster in force on a day", datasetReaders,
			func(c call, p dayPath, _ none) (protocol.Roster, error) { return s.Roster(c, p.day()) }),
	}
}

func deliveryRoutes(s *completeness.Service) []route {
	return []route{
		datasetRoute("POST /datasets/{name}/days/{date}/parts", "Record a delivery", producers,
			func(c call, p dayPath, part protocol.Part) (protocol.Receipt, error) {
				return s.Deliver(c, p.day(), part)
			}),

		datasetRoute("PUT /datasets/{name}/days/{date}/parts", "Replace one producer's deliveries in one step", producers,
			func(c call, p dayPath, listing protocol.PartListing) (protocol.Verdict, error) {
				return s.ReplaceParts(c, p.day(), listing)
			}).withExample(`{"prefix": "north:", "parts": [{"delivery_id": "north:1", "key": "store_001", "snapshot_id": "run-0915", "count": 1240}]}`),

		datasetRoute("GET /datasets/{name}/days/{date}/parts", "List a day's deliveries", datasetReaders,
			func(c call, p partsQuery, _ none) (protocol.Page[protocol.Delivery], error) {
				return s.Deliveries(c, p.day(), p.Paging)
			}),

		datasetRoute("DELETE /datasets/{name}/days/{date}/parts/{delivery_id}", "Withdraw a delivery", publishers,
			func(c call, p deliveryPath, _ none) (protocol.Verdict, error) {
				return s.Withdraw(c, p.day(), p.DeliveryID, c.Name)
			}),

		datasetRoute("POST /datasets/{name}/days/{date}/parts/{delivery_id}/restore", "Make a withdrawn delivery count again", publishers,
			func(c call, p deliveryPath, _ none) (protocol.Verdict, error) {
				return s.Restore(c, p.day(), p.DeliveryID)
			}),

		datasetRoute("PUT /datasets/{name}/days/{date}/manifest", "Declare what a set should hold", producers,
			func(c call, p dayPath, manifest protocol.Manifest) (protocol.Verdict, error) {
				return s.PutManifest(c, p.day(), manifest)
			}),

		datasetRoute("DELETE /datasets/{name}/days/{date}/manifest", "Withdraw a set's manifest", operators,
			func(c call, p setQuery, _ none) (protocol.Verdict, error) {
				return s.WithdrawManifest(c, p.day(), p.SetChoice)
			}),

		datasetRoute("PUT /datasets/{name}/days/{date}/waivers/{key}", "Make a key optional for one day", operators,
			func(c call, p waiverPath, waiver protocol.WaiverRequest) (protocol.Verdict, error) {
				return s.Waive(c, p.day(), p.Key, waiver.Reason, c.Name)
			}),

		datasetRoute("DELETE /datasets/{name}/days/{date}/waivers/{key}", "Take a waiver back", operators,
			func(c call, p waiverPath, _ none) (protocol.Verdict, error) { return s.Unwaive(c, p.day(), p.Key) }),
	}
}

func verdictRoutes(s *completeness.Service) []route {
	return []route{
		datasetRoute("GET /datasets/{name}/days", "List the verdicts of a range of days", datasetReaders,
			func(c call, p daysQuery, _ none) (protocol.Page[protocol.Verdict], error) {
				return s.Days(c, p.Name, p.DayRange)
			}),

		datasetRoute("GET /datasets/{name}/days/{date}", "Judge a day", datasetReaders,
			func(c call, p setQuery, _ none) (protocol.Verdict, error) { return s.Verdict(c, p.day(), p.SetChoice) }),

		datasetRoute("GET /datasets/{name}/days/{date}/detail", "Read a verdict with its deliveries, manifest, waivers and publications", datasetReaders,
			func(c call, p setQuery, _ none) (protocol.DayDetail, error) { return s.Detail(c, p.day(), p.SetChoice) }),

		datasetRoute("POST /datasets/{name}/days/{date}/publish", "Publish a day, if it is ready", publishers,
			func(c call, p dayPath, request protocol.PublishRequest) (protocol.Publication, error) {
				return s.Publish(c, p.day(), request, c.Name)
			}),

		datasetRoute("GET /datasets/{name}/publications/{id}", "Read a publication", datasetReaders,
			func(c call, p publicationPath, _ none) (protocol.Publication, error) {
				return s.Publication(c, p.Name, p.ID)
			}),

		datasetRoute("GET /datasets/{name}/current", "Read the latest revision of the latest published day", datasetReaders,
			func(c call, p datasetPath, _ none) (protocol.Publication, error) { return s.Current(c, p.Name) }),
	}
}
