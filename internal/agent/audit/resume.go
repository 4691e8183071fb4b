package audit

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	jsonv1 "github.com/go-json-experiment/json/v1"

	"sverka/internal/agent/side"
	"sverka/internal/client"
	"sverka/internal/connector"
	"sverka/internal/pairing"
	"sverka/internal/protocol"
	"sverka/internal/words"
)

// Before a side reports a table in a resumable audit, it notes on the link what it has read. A note only says what to
// look for. A later audit keeps a table's result if the broker still holds a verdict on exactly those reports, and the
// table would be compared now as it was then.

// readNote names each side's note, which holds a map of TableRead by entity.
const readNote = "audit-read"

// TableRead is what one audit read of one table.
type TableRead struct {
	// RunID is that of its reports, and Run that of the whole run in the history.
	RunID string `json:"run_id"`
	Run   string `json:"run,omitempty"`

	// At is when the audit began. No row was read earlier.
	At time.Time `json:"at,omitzero"`

	// Basis is a digest of all that the verdict rests on but the rows.
	Basis string `json:"basis,omitempty"`

	SourceRows int64 `json:"source_rows,omitzero"`

	// TargetRows is noted only for a table with a partition template. It shows that no partition's report is missing.
	TargetRows *int64 `json:"target_rows,omitzero"`
}

// noteRead adds some tables to this side's note, which also has those that the audit has kept.
func (s *sideScan) noteRead(ctx context.Context, tables []*tableScan) error {
	if !s.request.Resumable {
		return nil
	}
	added := false
	for _, table := range tables {
		read := TableRead{RunID: s.request.RunID}
		switch {
		case table.err != nil:
			continue
		case s.side.Name == protocol.Source:
			read.Run = strings.TrimSuffix(read.RunID, "-"+strconv.Itoa(s.request.Number))
			read.At = s.began
			read.Basis = basisOf(s.request.Basis, s.side.Pairing, table.pair)
			read.SourceRows = table.count()
		case len(table.pair.Partition) > 0:
			read.TargetRows = new(table.count())
		default:
			continue
		}
		s.noted[table.pair.Entity] = read
		added = true
	}
	if !added {
		return nil
	}
	return putNote(ctx, s.side.Link, s.side.Name, s.noted)
}

// basisOf digests a table as it is paired, with the two databases and the basis of the whole run.
func basisOf(runBasis string, tables *pairing.Pairing, table *pairing.Table) string {
	digest := sha256.New()
	add := func(parts ...any) {
		_ = json.MarshalWrite(digest, parts, jsonv1.DefaultOptionsV1()) // plain data, into a hash
	}
	add(runBasis, tables.SourceInstance, tables.TargetInstance, tables.SourceAccess, tables.TargetAccess, table.InForce())
	for _, view := range []*connector.View{table.Source, table.Target} {
		schema := *view.Table
		schema.Rows = 0
		add(schema, view.Key, view.Where, view.Heirs)
		for _, column := range view.Columns {
			add(column.Name, column.As)
		}
		for _, ref := range view.Refs {
			add(ref.Columns, ref.Parent.Table.Entity(), ref.ParentColumns)
		}
	}
	return hex.EncodeToString(digest.Sum(nil)[:16])
}

func putNote(ctx context.Context, link *client.Link, of protocol.Side, tables map[string]TableRead) error {
	value, err := json.Marshal(tables, jsonv1.DefaultOptionsV1())
	if err != nil {
		return err
	}
	return link.SetNote(ctx, of, readNote, value)
}

func getNote(ctx context.Context, link *client.Link, of protocol.Side) (map[string]TableRead, error) {
	tables := map[string]TableRead{}
	note, err := link.Note(ctx, of, readNote, 0, 0)
	if err != nil || note == nil {
		return tables, err
	}
	if json.Unmarshal(note.Value, &tables, jsonv1.DefaultOptionsV1()) != nil {
		clear(tables) // what another release left is as good as nothing
	}
	return tables, nil
}

// BrokenOff returns, by entity, what both sides have noted of the link's last audit, unless that reached its end.
func BrokenOff(ctx context.Context, link *client.Link) (map[string]TableRead, error) {
	tables, err := getNote(ctx, link, protocol.Source)
	if err != nil {
		return nil, err
	}
	ofTarget, err := getNote(ctx, link, protocol.Target)
	for entity, theirs := range ofTarget {
		if ours := tables[entity]; ours.RunID == theirs.RunID {
			ours.TargetRows = theirs.TargetRows
			tables[entity] = ours
		}
	}
	return tables, err
}

// Completed says that an audit has compared all its tables, so that there is nothing to resume.
func Completed(ctx context.Context, link *client.Link) error {
	return putNote(ctx, link, protocol.Source, map[string]TableRead{})
}

// ChooseKept returns, by entity, those of Request.Earlier that need not be read again.
func ChooseKept(ctx context.Context, source *side.Side, request Request) (map[string]TableRead, error) {
	verdicts, err := listVerdicts(ctx, source.Link)
	if err != nil {
		return nil, err
	}
	totals, err := source.Link.Summary(ctx)
	if err != nil {
		return nil, err
	}
	lagging := source.Lag.IsPossible()
	kept := map[string]TableRead{}
	changed := 0
	for _, table := range request.Subset.Tables(source.Pairing) {
		read, wasRead := request.Earlier[table.Entity]
		switch {
		case !wasRead || table.Err != nil:
		case read.Basis != basisOf(request.Basis, source.Pairing, table):
			changed++
		case len(table.Partition) > 0 && read.TargetRows == nil:
		case totals[table.Entity].Unexplained != 0 && !lagging: // it has yet to pass the check of counts
		case verdicts[table.Entity].isOf(read):
			kept[table.Entity] = read
		}
	}
	if changed > 0 && request.Number == 1 {
		source.Progress.Warn(fmt.Sprintf("--resume reads %s again: the config, a filter, a schema, a database or the release "+
			"is not as in the run that was broken off", words.Count(changed, "table")))
	}
	return kept, nil
}

// heldVerdict is what the broker holds of all the partitions of one table.
type heldVerdict struct {
	// runID is empty unless they have all been judged, and in one run.
	runID string

	sourceRows int64
	targetRows int64
}

func (v heldVerdict) isOf(read TableRead) bool {
	return v.runID != "" && v.runID == read.RunID && v.sourceRows == read.SourceRows && (read.TargetRows == nil || v.targetRows == *read.TargetRows)
}

func listVerdicts(ctx context.Context, link *client.Link) (map[string]heldVerdict, error) {
	verdicts := map[string]heldVerdict{}
	for page, err := range link.Partitions(ctx) {
		if err != nil {
			return nil, err
		}
		for _, p := range page {
			verdict, begun := verdicts[p.Entity]
			judged := p.State == protocol.StateMatch || p.State == protocol.StateMismatch
			if !judged || p.RunID == nil || p.SourceCount == nil || p.TargetCount == nil || begun && verdict.runID != *p.RunID {
				verdicts[p.Entity] = heldVerdict{}
				continue
			}
			verdicts[p.Entity] = heldVerdict{runID: *p.RunID, sourceRows: verdict.sourceRows + *p.SourceCount, targetRows: verdict.targetRows + *p.TargetCount}
		}
	}
	return verdicts, nil
}

// findReplaced lists the tables that were kept or compared early, and whose verdicts somebody has replaced or forgotten
// since. The link's totals are then not the audit's.
func (s *sideScan) findReplaced(ctx context.Context, found *Audit) ([]string, error) {
	var older []string
	for _, entity := range slices.Sorted(maps.Keys(s.tables)) {
		table := s.tables[entity]
		if (table.kept || table.reportedEarly) && found.Verdict(table.pair, protocol.Policy{}).Error == "" {
			older = append(older, entity)
		}
	}
	if len(older) == 0 {
		return nil, nil
	}
	verdicts, err := listVerdicts(ctx, s.side.Link)
	return slices.DeleteFunc(older, func(entity string) bool { return verdicts[entity].isOf(s.noted[entity]) }), err
}
