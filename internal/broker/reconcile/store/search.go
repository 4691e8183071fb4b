package store

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"strings"
	"time"
	"unicode"

	"sverka/internal/broker/ledger"
	"sverka/internal/broker/reconcile/discrepancy"
	"sverka/internal/broker/reconcile/internal/db"
	"sverka/internal/protocol"
)

// fewPartitions is how many partitions a filter may match for their discrepancies to be read one partition at a time.
// Of more, enough discrepancies match for a walk in the list's own order to fill a page soon.
const fewPartitions = 200

// Search finds the discrepancies that pass a filter, oldest first. Which groups pass is settled when it is made.
type Search struct {
	tx     *Tx
	groups []discrepancy.Group
	params db.MatchDiscrepanciesParams
}

// Match is a discrepancy that a search found.
type Match struct {
	Key       DiscrepancyKey
	Group     discrepancy.Group
	UID       string
	ChangedAt time.Time
	Columns   protocol.ColumnSet
	// Rank is a hash of the id, and so a random order.
	Rank int32
}

// Search takes a filter whose values have been checked, but for the names of partitions.
func (s *Discrepancies) Search(ctx context.Context, filter protocol.DiscrepancyFilter) (*Search, error) {
	names, err := NewNameFilter(protocol.PartitionFilter{
		PartitionID: filter.PartitionID, Prefix: filter.Prefix, Path: filter.Path, PathSearch: filter.PathSearch,
	})
	if err != nil {
		return nil, err
	}
	entityID, err := s.tx.Entities.filter(ctx, filter.Entity)
	if err != nil {
		return nil, err
	}
	groups, err := s.groupsPassing(ctx, filter, entityID)
	if err != nil {
		return nil, err
	}
	search := &Search{tx: s.tx, groups: groups, params: db.MatchDiscrepanciesParams{
		LinkID:     s.tx.Link.ID,
		RunID:      filter.RunID,
		Search:     searchPattern(filter.Search),
		Uid:        string(filter.SourceUID),
		ByName:     !names.isAll(),
		FirstName:  names.first,
		LastName:   names.last,
		Pattern:    names.pattern,
		NameSearch: names.search,
	}}
	params := &search.params
	params.LastRank = math.MaxInt32
	if filter.Column != "" {
		params.AnyColumn = storedNames(filter.Column)
	}
	params.SegmentSearch, err = s.segmentSearch(ctx, params.Search)
	if err != nil {
		return nil, err
	}
	entities := map[int32]bool{}
	for _, group := range groups {
		params.InGroups = append(params.InGroups, packGroup(group))
		entities[group.EntityID] = true
	}

	// The query walks the index of objects, of partitions or of groups: whichever the filter makes few.
	if filter.SourceUID != "" {
		for id := range entities {
			params.ByUidIn = append(params.ByUidIn, id)
		}
		return search, nil
	}
	if params.ByName && len(groups) > 0 {
		partitions, err := s.tx.Partitions.listKeys(ctx, names, entityID, fewPartitions+1)
		if err != nil || len(partitions) <= fewPartitions {
			search.walkPartitions(partitions)
			return search, err
		}
	}
	params.ByGroups = params.InGroups
	return search, nil
}

// walkPartitions has the search read the partitions one at a time. A whole one is not in that index, so its entity goes by groups.
func (s *Search) walkPartitions(partitions []db.ListPartitionKeysRow) {
	byGroups := map[int32]bool{}
	for _, p := range partitions {
		if isWhole(p.FiledUnder) {
			byGroups[p.EntityID] = true
		}
	}
	for _, p := range partitions {
		if !byGroups[p.EntityID] {
			s.params.ByPartitions = append(s.params.ByPartitions, p.ID)
		}
	}
	for _, group := range s.groups {
		if byGroups[group.EntityID] {
			s.params.ByGroups = append(s.params.ByGroups, packGroup(group))
		}
	}
	s.params.ByName = len(s.params.ByGroups) > 0
}

func packGroup(group discrepancy.Group) int64 {
	return int64(group.EntityID)<<16 | int64(group.Standing)
}

// segmentSearch returns a search as it applies to whole segments of partitions' names, so that a number does not find
// every date that holds it. It returns "" if no name matches, which spares each row a look at its partition.
func (s *Discrepancies) segmentSearch(ctx context.Context, search string) (string, error) {
	if search == "" {
		return "", nil
	}
	names := allNames
	names.search = "(^|/)" + strings.Trim(search, "/") + "(/|$)"
	found, err := s.tx.Partitions.listKeys(ctx, names, anyEntity, 1)
	if len(found) == 0 {
		return "", err
	}
	return names.search, nil
}

func (s *Discrepancies) groupsPassing(ctx context.Context, filter protocol.DiscrepancyFilter, entityID int32) ([]discrepancy.Group, error) {
	var err error
	if entityID == anyEntity {
		_, err = s.tx.Totals.All(ctx)
	} else {
		err = s.tx.Totals.Load(ctx, []int32{entityID})
	}
	var groups []discrepancy.Group
	for group, total := range s.tx.Totals.stored {
		if (entityID == anyEntity || entityID == group.EntityID) && passes(filter, group.Standing, total.Ruling) {
			groups = append(groups, group)
		}
	}
	return groups, err
}

func passes(filter protocol.DiscrepancyFilter, standing ledger.Standing, ruling ledger.Ruling) bool {
	kind := standing.Kind()
	if filter.SkipReplaced && standing.IsReplaced() {
		return false
	}
	if filter.Kind != "" && filter.Kind != kind || filter.Action != "" && filter.Action != ruling.Action {
		return false
	}
	switch status := cmp.Or(filter.Status, protocol.DiscrepancyOpen); status {
	case protocol.DiscrepancyAny:
		return true
	case protocol.DiscrepancyUnresolved:
		return ruling.Status != protocol.DiscrepancyResolved
	default:
		return ruling.Status == status
	}
}

// manyRows is the cost from which a page is worth several narrower queries.
const manyRows = 50_000

// Page returns the first few matches after an id.
func (s *Search) Page(ctx context.Context, after int64, limit int) ([]Match, error) {
	runs := len(s.params.ByGroups) + len(s.params.ByPartitions)
	if runs <= 1 || runs*limit < manyRows {
		return s.between(ctx, after, math.MaxInt64, limit)
	}
	// One query would read a whole page of each group or partition to merge them. A span of ids holds no more rows than it
	// is wide, so spans are read instead, ever wider while they have few matches.
	last, err := s.tx.queries.ReadLastDiscrepancy(ctx, s.tx.Link.ID)
	if err != nil {
		return nil, fmt.Errorf("find discrepancies: %w", err)
	}
	var page []Match
	for width := int64(limit); len(page) < limit && after < cmp.Or(last...); width *= 4 {
		found, err := s.between(ctx, after, after+width, limit-len(page))
		if err != nil {
			return nil, err
		}
		page = append(page, found...)
		after += width
	}
	return page, nil
}

// Each visits all matches, a page at a time. visit may change them, and flush.
func (s *Search) Each(ctx context.Context, pageSize int, visit func([]Match) error) error {
	var after int64
	for {
		page, err := s.Page(ctx, after, pageSize)
		if err != nil || len(page) == 0 {
			return err
		}
		if err := visit(page); err != nil || len(page) < pageSize {
			return err
		}
		after = page[len(page)-1].Key.ID
	}
}

func (s *Search) between(ctx context.Context, after, until int64, limit int) ([]Match, error) {
	if len(s.params.InGroups) == 0 {
		return nil, nil
	}
	params := s.params
	params.After = after
	params.Until = until
	params.PageSize = int64(limit)
	rows, err := s.tx.queries.MatchDiscrepancies(ctx, params)
	if err != nil {
		return nil, fmt.Errorf("find discrepancies: %w", err)
	}
	matches := make([]Match, len(rows))
	for i, row := range rows {
		matches[i] = Match{
			Key:       DiscrepancyKey{PartitionID: row.PartitionID, ID: row.ID},
			Group:     discrepancy.Group{EntityID: row.EntityID, Standing: ledger.Standing(row.Standing)},
			UID:       row.Uid,
			ChangedAt: row.ChangedAt,
			Columns:   protocol.ColumnSet(row.ChangedColumns),
			Rank:      row.Rank,
		}
	}
	return matches, nil
}

// Keys returns the keys of matches.
func Keys(matches []Match) []DiscrepancyKey {
	keys := make([]DiscrepancyKey, len(matches))
	for i, match := range matches {
		keys[i] = match.Key
	}
	return keys
}

// searchPattern is a regular expression for the text, less its outer spaces, in any letter case. A * matches any text.
// It lists the cases itself, because what PostgreSQL would fold depends on the database's locale.
func searchPattern(text string) string {
	var pattern strings.Builder
	for _, r := range strings.TrimSpace(text) {
		switch {
		case r == '*':
			pattern.WriteString(".*")
		case unicode.SimpleFold(r) != r:
			pattern.WriteString("[" + string(r))
			for other := unicode.SimpleFold(r); other != r; other = unicode.SimpleFold(other) {
				pattern.WriteRune(other)
			}
			pattern.WriteByte(']')
		case strings.ContainsRune(`\^$.|?+()[]{}`, r):
			pattern.WriteString(`\` + string(r))
		default:
			pattern.WriteRune(r)
		}
	}
	return pattern.String()
}
