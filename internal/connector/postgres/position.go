package postgres

import (
	"context"
	"fmt"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"sverka/internal/connector"
)

// position is a point in a source's log, with what a target needs to tell whether that source feeds it.
type position struct {
	System   string `json:"system"`
	Database string `json:"database"`
	LSN      string `json:"lsn"`

	// Standby says that the source cannot see the slots, which are on its primary.
	Standby      bool     `json:"standby"`
	Slots        []string `json:"slots"`
	Publications []string `json:"publications"`
}

// positionQuery takes the point of insertion, not of writing: a commit that did not wait for the disk is visible before
// it is written. It also reports whether somebody may be following the log, and the log's end is not flushed yet.
const positionQuery = `
SELECT pg_catalog.json_build_object(
		'system', (SELECT system_identifier::pg_catalog.text FROM pg_catalog.pg_control_system()),
		'database', pg_catalog.current_database(), 'lsn', lsn, 'standby', standby,
		'slots', ARRAY(SELECT slot_name FROM pg_catalog.pg_replication_slots WHERE database = pg_catalog.current_database()),
		'publications', ARRAY(SELECT pubname FROM pg_catalog.pg_publication)),
	CASE WHEN standby THEN false ELSE pg_catalog.pg_current_wal_flush_lsn() < lsn AND (
		EXISTS (SELECT FROM pg_catalog.pg_replication_slots WHERE database IS NULL OR database = pg_catalog.current_database()) OR
		EXISTS (SELECT FROM pg_catalog.pg_stat_get_wal_senders())) END
FROM pg_catalog.pg_is_in_recovery() standby,
	LATERAL (SELECT CASE WHEN standby THEN pg_catalog.pg_last_wal_replay_lsn() ELSE pg_catalog.pg_current_wal_insert_lsn() END lsn OFFSET 0) log`

// Position is the end of the log now, which is past every commit that the snapshot sees.
func (s *snapshot) Position(ctx context.Context) (string, error) {
	results, err := s.runScript(ctx, positionQuery)
	if isWithheld(err) {
		return "", fmt.Errorf("%w: %w", connector.ErrNoPosition, err)
	}
	if err != nil {
		return "", fmt.Errorf("read the position in the write-ahead log: %w", err)
	}
	if isTrue(results[0][0][1]) {
		// Only flushed log is sent, and an idle server flushes what reading left there after 15 seconds. An empty
		// transaction with an id has it flushed now. Without one, the target merely waits longer.
		_, _ = s.db.runScript(ctx, "BEGIN READ ONLY; SELECT pg_catalog.pg_current_xact_id(); COMMIT")
	}
	return string(results[0][0][0]), nil
}

// parsePosition returns false for another engine's position.
func parsePosition(text string) (p position, ok bool) {
	if json.Unmarshal([]byte(text), &p, jsontext.AllowInvalidUTF8(true)) != nil {
		return p, false
	}
	_, ok = parseLSN(p.LSN)
	return p, ok
}

func parseLSN(text string) (uint64, bool) {
	var high, low uint32
	_, err := fmt.Sscanf(text, "%X/%X", &high, &low)
	return uint64(high)<<32 | uint64(low), err == nil
}
