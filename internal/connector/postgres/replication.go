package postgres

import (
	"context"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json"

	"sverka/internal/connector"
)

// logicalQuery reads the subscriptions and slots of the whole cluster, so that a chain through its other databases shows.
const logicalQuery = `
SELECT pg_catalog.json_build_object(
	'database', pg_catalog.current_database(),
	'publications', ARRAY(SELECT pubname FROM pg_catalog.pg_publication ORDER BY 1),
	'slots', ARRAY(SELECT pg_catalog.json_build_object('name', slot_name, 'database', database)
		FROM pg_catalog.pg_replication_slots WHERE database IS NOT NULL ORDER BY slot_name),
	'subscriptions', ARRAY(SELECT pg_catalog.json_build_object(
			'name', subname, 'database', datname, 'slot', subslotname, 'publications', subpublications)
		FROM pg_catalog.pg_subscription JOIN pg_catalog.pg_database d ON d.oid = subdbid
		WHERE subslotname IS NOT NULL ORDER BY datname, subname))`

const physicalQuery = `
SELECT pg_catalog.json_build_object(
	'system', (SELECT system_identifier::pg_catalog.text FROM pg_catalog.pg_control_system()),
	'database', pg_catalog.current_database(),
	'standby', pg_catalog.pg_is_in_recovery(),
	'timeline', CASE WHEN pg_catalog.pg_is_in_recovery()
		THEN GREATEST((SELECT timeline_id FROM pg_catalog.pg_control_checkpoint()),
			(SELECT min_recovery_end_timeline FROM pg_catalog.pg_control_recovery()))
		ELSE ('x' || pg_catalog.left(pg_catalog.pg_walfile_name(pg_catalog.pg_current_wal_lsn()), 8))::bit(32)::int END,
	'receiving', EXISTS (SELECT FROM pg_catalog.pg_stat_wal_receiver),
	'sending', EXISTS (SELECT FROM pg_catalog.pg_stat_get_wal_senders()))`

// replication reads what an ordinary user may know of the databases that feed this one, and of those that it feeds.
func (db *Database) replication(ctx context.Context) (connector.Replication, error) {
	var logical logicalState
	var physical physicalState
	allowed, err := db.queryIfAllowed(ctx, logicalQuery+";"+physicalQuery, &logical, &physical)
	if err == nil && !allowed { // one of the two may be
		_, err = db.queryIfAllowed(ctx, logicalQuery, &logical)
		if err == nil {
			_, err = db.queryIfAllowed(ctx, physicalQuery, &physical)
		}
	}
	if err != nil {
		return connector.Replication{}, err
	}
	return connector.Replication{
		Marks:     slices.Concat(physical.marks(), logical.marks()),
		Upstreams: slices.Concat(physical.upstreams(), logical.upstreams()),
	}, nil
}

// queryIfAllowed decodes the JSON that each query of a script returns. It returns false, and leaves the states empty,
// on a server that withholds some of the functions.
func (db *Database) queryIfAllowed(ctx context.Context, sql string, states ...any) (bool, error) {
	results, err := db.runScript(ctx, sql)
	if isWithheld(err) {
		return false, nil
	}
	if err != nil {
		return false, fmt.Errorf("read the state of replication: %w", err)
	}
	for i, state := range states {
		if err := json.Unmarshal(results[i][0][0], state); err != nil {
			return false, err
		}
	}
	return true, nil
}

// physicalState is a server's place among the copies of its cluster, which all have one system identifier.
type physicalState struct {
	System    string `json:"system"`
	Database  string `json:"database"`
	Standby   bool   `json:"standby"`
	Timeline  int    `json:"timeline"`
	Receiving bool   `json:"receiving"`
	Sending   bool   `json:"sending"`
}

func (s physicalState) mark(detail string) string {
	return connector.InstanceOf("cluster", s.System, s.Database, detail)
}

func (s physicalState) marks() []string {
	if s.System == "" || s.Standby {
		return nil
	}
	marks := []string{s.mark("any"), s.mark(fmt.Sprint(s.Timeline))}
	if s.Sending {
		marks = append(marks, s.mark("sending"))
	}
	return marks
}

// upstreams takes any writable copy of the cluster for the standby's primary, except one that was plainly restored
// from a backup: it has another timeline, and sends its log to nobody while the standby is receiving.
func (s physicalState) upstreams() []connector.Upstream {
	if !s.Standby {
		return nil
	}
	const evidence = "is a standby of the same cluster"
	if !s.Receiving {
		return []connector.Upstream{{Mark: s.mark("any"), Evidence: evidence}}
	}
	return []connector.Upstream{
		{Mark: s.mark(fmt.Sprint(s.Timeline)), Evidence: evidence},
		{Mark: s.mark("sending"), Evidence: evidence},
	}
}

// logicalState is a cluster's logical replication. An ordinary user cannot read where a subscription connects to,
// so its publisher is known by the names of the slot and the publication.
type logicalState struct {
	Database      string         `json:"database"`
	Publications  []string       `json:"publications"` // of this database alone
	Slots         []logicalSlot  `json:"slots"`
	Subscriptions []subscription `json:"subscriptions"`
}

type logicalSlot struct {
	Name     string `json:"name"`
	Database string `json:"database"`
}

type subscription struct {
	Name         string   `json:"name"`
	Database     string   `json:"database"`
	Slot         string   `json:"slot"`
	Publications []string `json:"publications"`
}

func (s logicalState) marks() []string {
	if len(s.Publications) == 0 {
		return nil
	}
	var marks []string
	fed := s.reachable(func(publisher, subscriber string) (string, string) { return publisher, subscriber })
	for _, slot := range s.Slots {
		if slot.Database == s.Database {
			for _, publication := range s.Publications {
				marks = append(marks, connector.InstanceOf("slot", slot.Name, publication))
			}
		} else if fed[slot.Database] { // its publications cannot be read from here
			marks = append(marks, connector.InstanceOf("slot", slot.Name))
		}
	}
	return marks
}

func (s logicalState) upstreams() []connector.Upstream {
	var upstreams []connector.Upstream
	feeding := s.reachable(func(publisher, subscriber string) (string, string) { return subscriber, publisher })
	for _, sub := range s.Subscriptions {
		if !feeding[sub.Database] {
			continue
		}
		evidence := "has the subscription " + quote(sub.Name)
		if sub.Database != s.Database {
			evidence = "subscribes to a database that " + evidence
		}
		upstreams = append(upstreams, connector.Upstream{Mark: connector.InstanceOf("slot", sub.Slot), Evidence: evidence})
		for _, publication := range sub.Publications {
			upstreams = append(upstreams, connector.Upstream{Mark: connector.InstanceOf("slot", sub.Slot, publication), Evidence: evidence})
		}
	}
	return upstreams
}

// reachable returns this database, and those of the cluster that subscriptions lead to from it in one direction.
func (s logicalState) reachable(direction func(publisher, subscriber string) (from, to string)) map[string]bool {
	next := map[string][]string{}
	for _, sub := range s.Subscriptions {
		for _, slot := range s.Slots {
			if slot.Name == sub.Slot {
				from, to := direction(slot.Database, sub.Database)
				next[from] = append(next[from], to)
			}
		}
	}
	reached := map[string]bool{}
	queue := []string{s.Database}
	for len(queue) > 0 {
		database := queue[0]
		queue = queue[1:]
		if !reached[database] {
			reached[database] = true
			queue = append(queue, next[database]...)
		}
	}
	return reached
}
