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
	type tablesQuery struct {
		protocol.LinkKey
		protocol.Paging
		Search string `query:"search" doc:"Part of an entity, in any letter case."`
	}
	type tablePath struct {
		protocol.LinkKey
		Entity string `path:"entity" example:"public.orders"`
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
				return s.Links.Patch(c, c.Actor(), key, patch)
			}).withExample(`{"conflict": "manual", "entities": {"Catalog_Address": {"extra": "keep"}}}`),

		newRoute("DELETE /links/{source_id}/{target_id}", "Delete a link with all that the broker keeps of it", admins,
			func(c call, key protocol.LinkKey, _ none) (none, error) { return none{}, s.DeleteLink(c, key) }),

		newRoute("GET /overview", "List the links within the token's scope as the console's overview does, worst first", linkReaders,
			func(c call, q protocol.OverviewQuery, _ none) (protocol.Page[protocol.LinkOverview], error) {
				within, ok := c.LinkScope()
				if !ok {
					return protocol.Page[protocol.LinkOverview]{Items: []protocol.LinkOverview{}}, nil
				}
				all, err := s.Overviews(c, within, q.Search)
				if err != nil {
					return protocol.Page[protocol.LinkOverview]{}, err
				}
				return protocol.PageOfSlice(q.Paging, all)
			}),

		newRoute("GET /links/{source_id}/{target_id}/tables", "List a link's tables with their counts and patterns, worst first", linkReaders,
			func(c call, q tablesQuery, _ none) (protocol.Page[protocol.LinkTable], error) {
				all, err := s.Tables(c, q.LinkKey, q.Search)
				if err != nil {
					return protocol.Page[protocol.LinkTable]{}, err
				}
				return protocol.PageOfSlice(q.Paging, all)
			}),

		newRoute("DELETE /links/{source_id}/{target_id}/tables/{entity}", "Forget a table that was dropped or excluded", operators,
			func(c call, p tablePath, _ none) (protocol.Forgotten, error) {
				return s.ForgetTable(c, p.LinkKey, p.Entity, c.Actor())
			}),

		newRoute("POST /links/{source_id}/{target_id}/preview", "Say how many rows a change of settings would insert, overwrite and delete", linkReaders,
			func(c call, key protocol.LinkKey, patch protocol.SettingsPatch) (protocol.SettingsPreview, error) {
				return s.Links.Preview(c, key, patch)
			}).withExample(`{"extra": "delete"}`),

		newRoute("GET /links/{source_id}/{target_id}/log", "List who changed what on a link, newest first", linkReaders,
			func(c call, q logQuery, _ none) (protocol.Page[protocol.LinkLogEntry], error) {
				return s.Links.Log(c, q.LinkKey, q.Paging)
			}),
	}
}
