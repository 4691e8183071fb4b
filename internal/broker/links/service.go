package links

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"sverka/internal/broker/admission"
	"sverka/internal/broker/links/internal/db"
	"sverka/internal/protocol"
)

// Discrepancies is the layer that a link's policies bear on. Each method is given the link with its new settings.
type Discrepancies interface {
	// ForecastSettings counts the rows that the settings would make due to be written, and that are not due now.
	ForecastSettings(ctx context.Context, tx pgx.Tx, link Link) (protocol.Writes, error)

	// ApplySettings runs in the transaction that stored the settings. If it fails, they are not stored.
	ApplySettings(ctx context.Context, tx pgx.Tx, link Link) error
}

// Service reads links and changes their settings.
type Service struct {
	queues        admission.Queues
	pool          *pgxpool.Pool
	discrepancies Discrepancies
}

// New makes the service.
func New(pool *pgxpool.Pool, discrepancies Discrepancies) *Service {
	return &Service{pool: pool, discrepancies: discrepancies}
}

// Get returns the link's settings.
func (s *Service) Get(ctx context.Context, key protocol.LinkKey) (protocol.LinkInfo, error) {
	link, err := Find(ctx, s.pool, key)
	if err != nil {
		return protocol.LinkInfo{}, err
	}
	info := link.info()
	info.UnknownEntities, err = unknownEntities(ctx, s.pool, link)
	return info, err
}

// KeyOf names the link that an id made by FormatID belongs to, or gives a 404 problem.
func (s *Service) KeyOf(ctx context.Context, prefix, id string) (protocol.LinkKey, error) {
	linkID, _, ok := ParseID(prefix, id)
	if !ok {
		return protocol.LinkKey{}, protocol.NotFound("nothing has the id %q", id)
	}
	link, err := ByID(ctx, s.pool, linkID)
	return link.Key, err
}

// List gives links oldest first. Each name in within that is not empty narrows the list.
func (s *Service) List(ctx context.Context, within protocol.LinkKey, paging protocol.Paging) (protocol.Page[protocol.LinkInfo], error) {
	var none protocol.Page[protocol.LinkInfo]
	after, err := paging.Position(0)
	if err != nil {
		return none, err
	}
	rows, err := db.New(s.pool).ListLinks(ctx, db.ListLinksParams{
		After: after, SourceID: within.SourceID, TargetID: within.TargetID, PageSize: paging.Fetch(),
	})
	if err != nil {
		return none, fmt.Errorf("list links: %w", err)
	}
	found := make([]Link, len(rows))
	for i, row := range rows {
		found[i], err = decode(row, nil)
		if err != nil {
			return none, err
		}
	}
	return protocol.PageOf(paging, found, func(link Link) (protocol.LinkInfo, int64) { return link.info(), link.ID }), nil
}

// Entities names every entity that the link has heard of, sorted.
func (s *Service) Entities(ctx context.Context, key protocol.LinkKey) ([]string, error) {
	link, err := Find(ctx, s.pool, key)
	if err != nil {
		return nil, err
	}
	names, err := EntityNames(ctx, s.pool, link.ID)
	return slices.Sorted(maps.Values(names)), err
}

func (l Link) info() protocol.LinkInfo {
	return protocol.LinkInfo{LinkKey: l.Key, Settings: l.Settings, Version: versionOf(l.Settings)}
}
