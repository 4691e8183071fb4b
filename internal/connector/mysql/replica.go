package mysql

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"sverka/internal/connector/sqlbase"
)

// stallTimeout is how long Await lets replication stand still.
const stallTimeout = time.Minute

// gtids is how one of the two servers speaks of global transaction ids.
type gtids struct {
	flavour string
	server  string // the server's own id
	written string // all that it has committed
	applied string // all that replication has applied to it
	wait    string // 0 once a position has been applied; it gives up after a second
}

func (e *engine) gtids() gtids {
	if e.mariaDB {
		return gtids{"mariadb", "@@server_id", "@@gtid_current_pos", "@@gtid_slave_pos", "MASTER_GTID_WAIT(?, 1)"}
	}
	return gtids{"mysql", "@@server_uuid", "@@global.gtid_executed", "@@global.gtid_executed", "WAIT_FOR_EXECUTED_GTID_SET(?, 1)"}
}

// Position is the flavour, the server's id and its GTIDs, or empty where it keeps none.
// It is read after the snapshot began, and so is not behind it.
func (e *engine) Position(ctx context.Context, s *sqlbase.Session) (string, error) {
	g := e.gtids()
	rows, err := s.Texts(ctx, "SELECT "+g.server+", "+g.written)
	if err != nil || rows[0][1] == "" {
		return "", err
	}
	return g.flavour + " " + rows[0][0] + " " + rows[0][1], nil
}

// replicating reports whether the server is known to be a replica.
func (e *engine) replicating(ctx context.Context, s *sqlbase.Session) (bool, error) {
	if e.mariaDB {
		running, err := s.Show(ctx, "SELECT 1 FROM information_schema.global_status WHERE variable_name = 'SLAVES_RUNNING' AND variable_value > 0")
		return len(running) > 0, err
	}
	channels, err := s.Show(ctx, "SELECT 1 FROM performance_schema.replication_applier_status WHERE service_state = 'ON'")
	if n := errorNumber(err); n == errTableDenied || n == errDatabaseDenied {
		return false, nil
	}
	return len(channels) > 0, err
}

// Await implements connector.Database, for replication that keeps GTIDs.
func (db *Database) Await(ctx context.Context, position string) (bool, error) {
	g := db.gtids()
	parts := strings.SplitN(position, " ", 3)
	if len(parts) != 3 || parts[0] != g.flavour {
		return false, nil
	}
	source := parts[1]
	wanted := parts[2]
	s, err := db.connect(ctx)
	if err != nil {
		return false, err
	}
	defer s.Close()
	if fed, err := db.replicating(ctx, s); !fed {
		return false, err
	}
	rows, err := s.Texts(ctx, "SELECT "+g.server+", "+g.applied)
	if err != nil || rows[0][0] == source || !shareOrigin(wanted, rows[0][1]) {
		return false, err
	}
	return true, waitFor(ctx, s, g, wanted)
}

func waitFor(ctx context.Context, s *sqlbase.Session, g gtids, wanted string) error {
	applied := ""
	moved := time.Now()
	for time.Since(moved) < stallTimeout {
		rows, err := s.Texts(ctx, "SELECT "+g.wait+", "+g.applied, wanted)
		if err != nil || rows[0][0] == "0" {
			return errors.Join(err, ctx.Err())
		}
		if rows[0][1] != applied {
			applied = rows[0][1]
			moved = time.Now()
		}
	}
	return fmt.Errorf("replication to the target has stood still for %s, short of %s; see SHOW REPLICA STATUS there", stallTimeout, wanted)
}

// shareOrigin reports whether two lists of GTIDs hold transactions of one server.
func shareOrigin(a, b string) bool {
	origins := map[string]bool{}
	for gtid := range strings.SplitSeq(a, ",") {
		origins[origin(gtid)] = true
	}
	for gtid := range strings.SplitSeq(b, ",") {
		if origins[origin(gtid)] {
			return true
		}
	}
	return false
}

// origin is the uuid of MySQL's uuid:1-5, or the domain and server of MariaDB's 0-1-5.
func origin(gtid string) string {
	gtid = strings.TrimSpace(gtid)
	if uuid, _, ok := strings.Cut(gtid, ":"); ok {
		return uuid
	}
	return gtid[:strings.LastIndex(gtid, "-")+1]
}
