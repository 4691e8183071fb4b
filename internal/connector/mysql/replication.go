package mysql

import (
	"context"
	"slices"
	"strings"

	"sverka/internal/connector"
	"sverka/internal/connector/sqlbase"
)

// replication reads which servers feed this one. They are known by the ids in its GTIDs, which any user may read and
// which show a whole chain, and by its channels, where the user may see those.
func (e *engine) replication(ctx context.Context, s *sqlbase.Session, running bool) (connector.Replication, error) {
	query := "SELECT @@server_uuid, @@log_bin, @@global.gtid_executed"
	if e.mariaDB {
		query = "SELECT @@server_id, @@log_bin, CONCAT_WS(',', @@gtid_slave_pos, @@gtid_binlog_state)"
	}
	rows, err := s.Show(ctx, query)
	if err != nil {
		return connector.Replication{}, err
	}
	self := rows[0][0]
	var replication connector.Replication
	if logged := rows[0][1]; logged == "1" || logged == "ON" {
		replication.Marks = []string{e.mark(self)}
	}

	primaries, visible, err := e.primaries(ctx, s)
	if err != nil || visible && len(primaries) == 0 {
		return replication, err
	}
	for _, server := range primaries {
		replication.Upstreams = append(replication.Upstreams,
			connector.Upstream{Mark: e.mark(server), Evidence: "is a replica of a server with the id " + server})
	}
	for _, server := range serversOf(rows[0][2]) {
		if server != self {
			replication.Upstreams = append(replication.Upstreams, connector.Upstream{
				Mark:        e.mark(server),
				Evidence:    "has replicated transactions from a server with the id " + server,
				MaybeFormer: !visible && !running,
			})
		}
	}
	return replication, nil
}

// mark holds the database's name, since a replica's rows may well be copied into another database of its primary.
func (e *engine) mark(server string) string {
	return connector.InstanceOf("server", server, strings.ToLower(e.name))
}

// primaries returns the id of the server behind each replication channel, running or not, if the user may see them.
func (e *engine) primaries(ctx context.Context, s *sqlbase.Session) (ids []string, visible bool, err error) {
	ways := [][2]string{
		{"SELECT source_uuid AS id FROM performance_schema.replication_connection_status", "id"},
		{"SHOW REPLICA STATUS", "Source_UUID"},
	}
	if e.mariaDB {
		ways = [][2]string{{"SHOW ALL SLAVES STATUS", "Master_Server_Id"}}
	}
	for _, way := range ways {
		ids, err := s.TextColumn(ctx, way[0], way[1])
		switch errorNumber(err) {
		case errPrivilege, errTableDenied, errDatabaseDenied, errSyntax: // SHOW REPLICA came with MySQL 8.0.22
		default:
			return ids, true, err
		}
	}
	return nil, false, nil
}

// serversOf lists the servers in a list of GTIDs: the uuid of MySQL's uuid:1-5, or the 1 of MariaDB's 0-1-5.
func serversOf(gtids string) []string {
	var servers []string
	for gtid := range strings.SplitSeq(gtids, ",") {
		gtid = strings.TrimSpace(gtid)
		if uuid, _, ok := strings.Cut(gtid, ":"); ok {
			servers = append(servers, uuid)
		} else if parts := strings.Split(gtid, "-"); len(parts) == 3 {
			servers = append(servers, parts[1])
		}
	}
	slices.Sort(servers)
	return slices.Compact(servers)
}
