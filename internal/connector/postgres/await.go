package postgres

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"sverka/internal/connector"
)

const (
	firstPoll = 2 * time.Millisecond
	lastPoll  = 200 * time.Millisecond

	// longestAwait, in units of stallTimeout, bounds the wait for a feed that moves but does not arrive.
	longestAwait = 10

	// maxFailures is how often a subscription may fail in one place. One failure may be a deadlock that a retry clears.
	maxFailures = 2
)

// feedsQuery reads only what an ordinary user may: not a subscription's connection string.
const feedsQuery = `
SELECT pg_catalog.pg_is_in_recovery(), pg_catalog.current_database(), pg_catalog.pg_last_wal_replay_lsn(),
	CASE WHEN pg_catalog.pg_is_in_recovery() THEN pg_catalog.pg_is_wal_replay_paused() END,
	(SELECT system_identifier FROM pg_catalog.pg_control_system());
SELECT s.subname, s.subenabled, s.subslotname, pg_catalog.to_json(s.subpublications), w.received, w.confirmed,
	(SELECT srrelid::pg_catalog.regclass FROM pg_catalog.pg_subscription_rel WHERE srsubid = w.subid AND srsubstate NOT IN ('r', 's') LIMIT 1),
	%s
FROM pg_catalog.pg_subscription s JOIN (
	SELECT subid, subname, pg_catalog.max(received_lsn) FILTER (WHERE relid IS NULL) received,
		pg_catalog.max(latest_end_lsn) FILTER (WHERE relid IS NULL) confirmed
	FROM pg_catalog.pg_stat_subscription GROUP BY 1, 2) w ON w.subid = s.oid
WHERE s.subdbid = (SELECT oid FROM pg_catalog.pg_database WHERE datname = pg_catalog.current_database())
ORDER BY 1`

// failuresOf counts a subscription's errors, on the servers that do.
func failuresOf(version int) string {
	if version < 15 {
		return "0"
	}
	return "(SELECT apply_error_count FROM pg_catalog.pg_stat_subscription_stats WHERE subid = w.subid)"
}

// feed is a subscription, or a standby's replay, as it stands towards one position.
type feed struct {
	name    string
	reached uint64 // how far it has read; 0 while its worker is not running
	arrived bool
	stopped string // why it cannot move, if that is known
	copying string // a table that it has not finished copying

	failures int64 // in all its life
}

// progress is the farthest that a feed has been seen.
type progress struct {
	feed
	at time.Time
}

// Await waits for every subscription that carries the source, or for replay on a standby of it. It gives up on a feed
// that is switched off or keeps failing, that stands still for a minute, or that has not arrived in ten.
func (db *Database) Await(ctx context.Context, at string) (bool, error) {
	p, ok := parsePosition(at)
	if !ok {
		return false, nil
	}
	var last progress
	began := time.Now()
	for pause := firstPoll; ; pause = min(2*pause, lastPoll) {
		feeds, err := db.feeds(ctx, p)
		if isWithheld(err) {
			return false, fmt.Errorf("%w: %w", connector.ErrNoPosition, err)
		}
		if err != nil {
			return false, fmt.Errorf("read the state of replication: %w", err)
		}
		i := slices.IndexFunc(feeds, func(f feed) bool { return !f.arrived })
		if i < 0 {
			return len(feeds) > 0, nil
		}
		f := feeds[i]
		if f.name != last.name || f.reached > last.reached || f.copying != last.copying {
			last = progress{f, time.Now()}
		}
		if err := db.checkProgress(f, last, p, time.Since(began)); err != nil {
			return false, err
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return false, ctx.Err()
		}
	}
}

func (db *Database) checkProgress(f feed, last progress, p position, waited time.Duration) error {
	switch {
	case f.stopped != "":
		return fmt.Errorf("%s is %s", f.name, f.stopped)
	case f.failures-last.failures >= maxFailures:
		return fmt.Errorf("%s keeps failing; the target's server log says on which row", f.name)
	case f.copying != "" && waited > longestAwait*db.stallTimeout:
		return fmt.Errorf("%s is still copying %s; run again when it has finished", f.name, f.copying)
	case waited > longestAwait*db.stallTimeout:
		return fmt.Errorf("%s has not reached the source's position %s in %s", f.name, p.LSN, longestAwait*db.stallTimeout)
	case f.copying == "" && time.Since(last.at) > db.stallTimeout:
		return fmt.Errorf("%s has stalled for %s before the source's position %s; see the target's server log", f.name, db.stallTimeout, p.LSN)
	default:
		return nil
	}
}

// feeds lists what writes to this database from the position's source.
func (db *Database) feeds(ctx context.Context, p position) ([]feed, error) {
	results, err := db.runScript(ctx, fmt.Sprintf(feedsQuery, failuresOf(db.version)))
	if err != nil {
		return nil, err
	}
	goal, _ := parseLSN(p.LSN)
	if server := results[0][0]; isTrue(server[0]) {
		if string(server[4]) != p.System || string(server[1]) != p.Database {
			return nil, nil
		}
		f := feed{name: "the standby's replay"}
		f.reached, _ = parseLSN(string(server[2]))
		f.arrived = f.reached >= goal
		if isTrue(server[3]) {
			f.stopped = "paused; resume it with pg_wal_replay_resume()"
		}
		return []feed{f}, nil
	}

	var feeds []feed
	for _, r := range results[1] {
		var publications []string
		if err := json.Unmarshal(r[3], &publications, jsontext.AllowInvalidUTF8(true)); err != nil {
			return nil, err
		}
		if !p.serves(string(r[2]), publications) {
			continue
		}
		f := feed{name: "subscription " + quote(string(r[0])), copying: string(r[6]), failures: integer(r[7])}
		f.reached, _ = parseLSN(string(r[4]))
		confirmed, _ := parseLSN(string(r[5]))
		// A message counts as received before it is applied, so only one past the goal proves that the goal was.
		f.arrived = f.copying == "" && (f.reached > goal || confirmed >= goal)
		if !isTrue(r[1]) {
			f.stopped = "disabled; enable it, or drop it"
		}
		feeds = append(feeds, f)
	}
	return feeds, nil
}

// serves reports whether a subscription's slot and one of its publications are the source's.
func (p position) serves(slot string, publications []string) bool {
	return (p.Standby || slices.Contains(p.Slots, slot)) &&
		slices.ContainsFunc(publications, func(name string) bool { return slices.Contains(p.Publications, name) })
}
