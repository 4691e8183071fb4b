// Package mysql reads and writes MySQL and MariaDB as an ordinary user, and installs nothing in them.
package mysql

import (
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/go-sql-driver/mysql"

	"sverka/internal/connector"
	"sverka/internal/connector/sqlbase"
)

// settings pins all that a server's defaults could otherwise change about what is read or stored.
//
// The mode lets zero dates in, as a source may hold them, and keeps 0 from meaning "the next id". A server's own
// sql_select_limit would cut a table short without a word. A slow reader must not be dropped after the usual minute.
const settings = `SET NAMES utf8mb4, time_zone = '+00:00',
	sql_mode = '` + sqlMode + `',
	sql_select_limit = 18446744073709551615, max_join_size = 18446744073709551615,
	sql_auto_is_null = 0, sql_safe_updates = 0, sql_quote_show_create = 1,
	autocommit = 1, completion_type = 'NO_CHAIN', foreign_key_checks = 1, unique_checks = 1,
	net_write_timeout = 3600, wait_timeout = 86400`

const sqlMode = "STRICT_ALL_TABLES,NO_AUTO_VALUE_ON_ZERO,ERROR_FOR_DIVISION_BY_ZERO"

const repeatableRead = "SET SESSION TRANSACTION ISOLATION LEVEL REPEATABLE READ"

// Database is an open MySQL or MariaDB database. Each snapshot and writer has a connection of its own.
type Database struct {
	engine
	source      driver.Connector
	timeouts    connector.Timeouts
	connections connections
}

// engine is a sqlbase.Engine.
type engine struct {
	name      string // of the database
	mariaDB   bool
	foldsCase bool // in the names of tables
	maxPacket int
}

// Open connects, so that a wrong address or password shows at once.
func Open(ctx context.Context, databaseURL string) (*Database, error) {
	config, err := parseURL(databaseURL)
	if err != nil {
		return nil, err
	}
	source, err := mysql.NewConnector(config)
	if err != nil {
		return nil, err
	}
	s, err := sqlbase.Connect(ctx, source, dialect, settings)
	if err != nil {
		return nil, fmt.Errorf("connect to %s: %w", config.Addr, explainSignIn(err))
	}
	defer s.Close()
	rows, err := s.Show(ctx, "SELECT VERSION(), DATABASE(), @@lower_case_table_names, @@max_allowed_packet")
	if err != nil {
		return nil, err
	}
	version := rows[0][0]
	db := &Database{}
	db.name = rows[0][1]
	db.mariaDB = strings.Contains(version, "MariaDB")
	db.foldsCase = rows[0][2] != "0"
	db.maxPacket = number(rows[0][3])
	if err := checkVersion(version, db.mariaDB); err != nil {
		return nil, err
	}
	config.MaxAllowedPacket = db.maxPacket - 1 // what the driver would otherwise ask on each connection
	db.source, err = mysql.NewConnector(config)
	return db, err
}

func checkVersion(version string, mariaDB bool) error {
	oldest := []int{8, 0}
	if mariaDB {
		oldest = []int{10, 6}
	}
	var major, minor int
	if _, err := fmt.Sscanf(version, "%d.%d", &major, &minor); err != nil || slices.Compare([]int{major, minor}, oldest) < 0 {
		return fmt.Errorf("the server's version is %s; MySQL 8.0 or MariaDB 10.6, or later, is needed", version)
	}
	return nil
}

// Capabilities implements connector.Database.
func (*Database) Capabilities() connector.Capabilities {
	return connector.Capabilities{Writing: true, AtomicBatches: true, Journaling: true, Paging: true, Ranges: true, Positions: true}
}

// Close implements connector.Database. No connection outlives a snapshot or writer, so it has nothing to do.
func (db *Database) Close() {}

// connect opens a session with the usual settings, and then runs some statements.
func (db *Database) connect(ctx context.Context, then ...string) (*sqlbase.Session, error) {
	return db.connectWith(ctx, nil, then...)
}

// connectWith is connect with further settings, which cost no round trip of their own.
func (db *Database) connectWith(ctx context.Context, further []string, then ...string) (*sqlbase.Session, error) {
	all := slices.Concat([]string{settings}, db.timeoutSettings(), further)
	if db.mariaDB {
		all = append(all, "check_constraint_checks = 1")
	}
	s, err := sqlbase.Connect(ctx, db.source, dialect, strings.Join(all, ", "), repeatableRead)
	if err != nil {
		return nil, err
	}
	err = db.connections.add(ctx, s)
	if err == nil {
		err = s.Run(ctx, then...)
	}
	if err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

// Catalog implements connector.Database.
func (db *Database) Catalog(ctx context.Context) (connector.Catalog, error) {
	s, err := db.connect(ctx)
	if err != nil {
		return connector.Catalog{}, err
	}
	defer s.Close()
	server, err := s.Show(ctx, "SELECT @@hostname, @@port, UUID_SHORT() >> 24, DATABASE()") // those bits are when it started
	if err != nil {
		return connector.Catalog{}, err
	}
	catalog, err := sqlbase.Catalog(ctx, &db.engine, s)
	if err != nil {
		return connector.Catalog{}, err
	}
	catalog.Engine = "mysql"
	catalog.Instance = connector.InstanceOf(server[0]...)
	catalog.Fed, err = db.replicating(ctx, s)
	if err != nil {
		return connector.Catalog{}, err
	}
	catalog.Replication, err = db.replication(ctx, s, catalog.Fed)
	return catalog, err
}

var dialect = sqlbase.Dialect{
	Quote:            sqlbase.Backticks,
	Placeholder:      sqlbase.QuestionMark,
	Limit:            sqlbase.LimitClause,
	Savepoint:        sqlbase.StandardSavepoint,
	Is:               " <=> ",
	RowsPerStatement: 500,
	ForUpdate:        " FOR UPDATE",
	ForShare:         " LOCK IN SHARE MODE",
	OneRow:           " LIMIT 1",
	BeginLax:         "SET sql_mode = 'NO_AUTO_VALUE_ON_ZERO,ALLOW_INVALID_DATES'",
	EndLax:           "SET " + allowInvalidDates,
}

func (e *engine) sameName(a, b string) bool {
	return a == b || e.foldsCase && strings.EqualFold(a, b)
}

// number reads a count from the catalog, where an empty one is 0.
func number(text string) int {
	n, _ := strconv.Atoi(text)
	return n
}

// The server's error numbers that are told apart.
const (
	errDatabaseDenied = 1044
	errUnknownColumn  = 1054
	errSyntax         = 1064
	errTableDenied    = 1142
	errColumnDenied   = 1143
	errNoSuchTable    = 1146
	errDeadlock       = 1213
	errPrivilege      = 1227
)

// errorNumber is the server's number for an error, or 0 for any other error.
func errorNumber(err error) uint16 {
	if refusal, ok := errors.AsType[*mysql.MySQLError](err); ok {
		return refusal.Number
	}
	return 0
}
