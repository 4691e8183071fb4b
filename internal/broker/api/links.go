package api

import (
	"sverka/internal/broker"
	"sverka/internal/protocol"
)

func linkRoutes(s *broker.Services) []route {
	type logQuery struct {
		protocol.LinkKey
		protocol.Paging
	}
	return []route{
		newRoute("GET /links", "List the links within the token's scope", linkReaders,
			func(c call, paging protocol.Paging, _ none) (protocol.Page[protocol.LinkInfo], error) {
				within, ok := c.LinkScope()
				if !ok {
					return protocol.Page[protocol.LinkInfo]{Items: []protocol.LinkInfo{}}, nil
				}
				return s.Links.List(c, within, paging)
			}),

		newRoute("GET /links/{source_id}/{target_id}", "Read a link's settings", linkReaders,
			func(c call, key protocol.LinkKey, _ none) (protocol.LinkInfo, error) { return s.Links.Get(c, key) }),

		newRoute("PATCH /links/{source_id}/{target_id}", "Merge into a link's settings", operators,
			func(c call, key protocol.LinkKey, patch protocol.SettingsPatch) (protocol.LinkInfo, error) {
				return s.Links.Patch(c, c.Name, key, patch)
			}).withExample(`{"conflict": "manual", "entities": {"Catalog_Address": {"extra": "keep"}}}`),

		newRoute("GET /links/{source_id}/{target_id}/log", "List who changed what on a link, newest first", linkReaders,
			func(c call, q logQuery, _ none) (protocol.Page[protocol.LinkLogEntry], error) {
				return s.Links.Log(c, q.LinkKey, q.Paging)
			}),
	}
}
