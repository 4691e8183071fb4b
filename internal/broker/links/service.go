package links

import (
	"context"
	"fmt"
	"maps"
	"slices"

	jsonv1 "github.com/go-json-experiment/json/v1"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"sverka/internal/broker/admission"
	"sverka/internal/broker/database"
	"sverka/internal/broker/links/internal/db"
	"sverka/internal/protocol"
)

// SettingsHook runs in the transaction that changed a link's settings, after they are stored; link has the new ones.
type SettingsHook func(ctx context.Context, tx pgx.Tx, link Link) error

// Service reads links and changes their settings.
type Service struct {
	queues admission.Queues
	pool   *pgxpool.Pool
	hooks  []SettingsHook
}

// New makes the service. A hook that fails undoes the change of settings.
func New(pool *pgxpool.Pool, hooks ...SettingsHook) *Service {
	return &Service{pool: pool, hooks: hooks}
}

// Get returns the link's settings.
func (s *Service) Get(ctx context.Context, key protocol.LinkKey) (protocol.LinkInfo, error) {
	link, err := Find(ctx, s.pool, key)
	return link.info(), err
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
		if found[i], err = decode(row, nil); err != nil {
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

// Patch merges into the link's settings, creating the link if need be. The change, its entry in the log and
// its effect on open discrepancies commit together. A patch that changes nothing leaves no entry.
func (s *Service) Patch(ctx context.Context, actor string, key protocol.LinkKey, patch protocol.SettingsPatch) (protocol.LinkInfo, error) {
	leave, err := s.queues.Write(ctx, key.Link())
	if err != nil {
		return protocol.LinkInfo{}, err
	}
	defer leave()
	link, err := database.InTx(ctx, s.pool, func(tx pgx.Tx) (Link, error) {
		link, err := Ensure(ctx, tx, key)
		if err != nil {
			return link, err
		}
		if link, err = decode(db.New(tx).LockLink(ctx, link.ID)); err != nil {
			return link, err
		}
		before := link.Settings
		if link.Settings, err = before.Merge(patch); err != nil {
			return link, err
		}
		return link, s.save(ctx, tx, actor, link, before)
	})
	return link.info(), err
}

func (s *Service) save(ctx context.Context, tx pgx.Tx, actor string, link Link, before protocol.Settings) error {
	change := describeChange(before, link.Settings)
	if change == "" {
		return nil
	}
	stored, err := jsonv1.Marshal(link.Settings)
	if err != nil {
		return fmt.Errorf("encode settings: %w", err)
	}
	if err := db.New(tx).SaveSettings(ctx, db.SaveSettingsParams{ID: link.ID, Settings: stored}); err != nil {
		return fmt.Errorf("save the settings of %s: %w", link.Key, err)
	}
	for _, hook := range s.hooks {
		if err := hook(ctx, tx, link); err != nil {
			return err
		}
	}
	return Log(ctx, tx, link.ID, actor, ActionSettings, change)
}

func (l Link) info() protocol.LinkInfo {
	return protocol.LinkInfo{LinkKey: l.Key, Settings: l.Settings}
}
