package links

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"
	jsonv1 "github.com/go-json-experiment/json/v1"
	"github.com/jackc/pgx/v5"

	"sverka/internal/broker/database"
	"sverka/internal/broker/links/internal/db"
	"sverka/internal/protocol"
)

// Patch merges into the link's settings, creating the link if need be. The change, its entry in the log and
// its effect on open discrepancies commit together. A patch that changes nothing leaves no entry, and is never out of date.
func (s *Service) Patch(ctx context.Context, actor protocol.Actor, key protocol.LinkKey, patch protocol.SettingsPatch) (protocol.LinkInfo, error) {
	var info protocol.LinkInfo
	leave, err := s.queues.Write(ctx, key.Link())
	if err != nil {
		return info, err
	}
	defer leave()
	return database.InTx(ctx, s.pool, func(tx pgx.Tx) (protocol.LinkInfo, error) {
		link, err := Ensure(ctx, tx, key)
		if err != nil {
			return info, err
		}
		link, err = decode(db.New(tx).LockLink(ctx, link.ID))
		if err != nil {
			return info, err
		}
		changed, preview, err := s.merge(ctx, tx, link, patch)
		if err != nil {
			return info, err
		}
		info = changed.info()
		info.UnknownEntities = preview.UnknownEntities
		if preview.Change == "" {
			return info, nil
		}
		if err := s.save(ctx, tx, changed); err != nil {
			return info, err
		}
		return info, Log(ctx, tx, link.ID, actor, ActionSettings, preview.Change)
	})
}

// Preview says what Patch would do, or refuses the patch as Patch would. It changes nothing.
func (s *Service) Preview(ctx context.Context, key protocol.LinkKey, patch protocol.SettingsPatch) (protocol.SettingsPreview, error) {
	return database.InSnapshot(ctx, s.pool, func(tx pgx.Tx) (protocol.SettingsPreview, error) {
		link, err := Find(ctx, tx, key)
		if err != nil {
			return protocol.SettingsPreview{}, err
		}
		_, preview, err := s.merge(ctx, tx, link, patch)
		return preview, err
	})
}

// merge checks a patch, and returns the link as the patch would leave it.
func (s *Service) merge(ctx context.Context, tx pgx.Tx, link Link, patch protocol.SettingsPatch) (changed Link, preview protocol.SettingsPreview, err error) {
	expected, err := patch.ExpectedVersion()
	if err != nil {
		return changed, preview, err
	}
	changed = link
	changed.Settings, err = link.Settings.Merge(patch)
	if err != nil {
		return changed, preview, err
	}
	preview.UnknownEntities, err = unknownEntities(ctx, tx, changed)
	if err != nil {
		return changed, preview, err
	}
	version := versionOf(link.Settings)
	preview.Version = version
	preview.Change = describeChange(link.Settings, changed.Settings)
	if preview.Change == "" {
		return changed, preview, nil
	}

	if expected != "" && !strings.HasPrefix(expected, version) {
		return changed, preview, protocol.Conflict("the settings have changed since they were read; nothing was changed")
	}
	if err := checkNewOverrides(ctx, tx, link, changed, preview.UnknownEntities); err != nil {
		return changed, preview, err
	}
	preview.Writes, err = s.discrepancies.ForecastSettings(ctx, tx, changed)
	if err != nil {
		return changed, preview, err
	}
	preview.Version = fmt.Sprintf("%s-%d-%d-%d", version, preview.Inserted, preview.Overwritten, preview.Deleted)
	if !slices.Contains([]string{"", version, preview.Version}, expected) {
		return changed, preview, protocol.Conflict("the change would now write other numbers of rows than its preview said; nothing was changed")
	}
	return changed, preview, nil
}

func (s *Service) save(ctx context.Context, tx pgx.Tx, link Link) error {
	stored, err := jsonv1.Marshal(link.Settings)
	if err != nil {
		return fmt.Errorf("encode settings: %w", err)
	}
	if err := db.New(tx).SaveSettings(ctx, db.SaveSettingsParams{ID: link.ID, Settings: stored}); err != nil {
		return fmt.Errorf("save the settings of %s: %w", link.Key, err)
	}
	return s.discrepancies.ApplySettings(ctx, tx, link)
}

func versionOf(settings protocol.Settings) string {
	return fmt.Sprintf("%016x", xxhash.Sum64String(describeChange(protocol.Settings{}, settings)))
}

// unknownEntities lists the names of the link's overrides that no report has named.
func unknownEntities(ctx context.Context, tx Querier, link Link) ([]string, error) {
	names := slices.Sorted(maps.Keys(link.Settings.Entities))
	ids, err := findEntityIDs(ctx, tx, link.ID, names)
	return slices.DeleteFunc(names, func(name string) bool { return ids[name] != 0 }), err
}

// checkNewOverrides refuses an override that was evidently meant for an entity of another name. Any other unknown name
// passes, since a table must be open to protection before its first audit.
func checkNewOverrides(ctx context.Context, tx Querier, before, after Link, unknown []string) error {
	const mostChecked = 1000 // each is compared with every entity
	unknown = slices.DeleteFunc(slices.Clone(unknown), func(name string) bool { return before.Settings.Entities[name] == after.Settings.Entities[name] })
	if len(unknown) == 0 {
		return nil
	}
	names, err := EntityNames(ctx, tx, after.ID)
	if err != nil {
		return err
	}
	known := slices.Sorted(maps.Values(names))
	for _, name := range unknown[:min(len(unknown), mostChecked)] {
		if meant := protocol.MeantEntities(name, known); len(meant) > 0 {
			return protocol.Invalid("entities: the link has no entity %q, so that would protect nothing; did you mean %q?", name, meant[0])
		}
	}
	return nil
}
