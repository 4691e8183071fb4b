package postgres

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"sverka/internal/connector"
	"sverka/internal/row"
)

// repair is a target with its writer. Rows are spelt as spell does.
type repair struct {
	*fixture
	paired   map[string]*connector.View
	writer   *writer
	warnings []string
}

func newRepair(t testing.TB, script string) *repair {
	t.Helper()
	return repairOf(newFixture(t, script))
}

func repairOf(f *fixture) *repair {
	f.t.Helper()
	r := &repair{fixture: f, paired: f.views()}
	w, err := f.db.Writer(f.t.Context(), connector.WriteOptions{Warn: func(message string) { r.warnings = append(r.warnings, message) }})
	require.NoError(f.t, err)
	f.t.Cleanup(w.Close)
	r.writer = w.(*writer)
	return r
}

// ignore takes a table's last column out of its view.
func (r *repair) ignore(table string) {
	view := r.paired[table]
	view.Columns = view.Columns[:len(view.Columns)-1]
}

func unspell(text string) (values []row.Value) {
	for field := range strings.SplitSeq(text, "|") {
		if field == "NULL" {
			values = append(values, row.Value{Null: true})
		} else {
			values = append(values, row.Value{Text: field})
		}
	}
	return values
}

// put is an upsert with no check.
func (r *repair) put(table, text string) connector.Change {
	view, values := r.paired[table], unspell(text)
	return connector.Change{View: view, UID: view.UID(values), Mode: connector.Upsert, Values: values}
}

// add is what an audit sends for a missing row.
func (r *repair) add(table, text string) connector.Change {
	change := r.put(table, text)
	change.IfMatch = connector.Absent
	return change
}

func (r *repair) remove(table, uid string) connector.Change {
	return connector.Change{View: r.paired[table], UID: uid, Mode: connector.Delete}
}

// audited makes a change depend on the row that the audit saw.
func audited(change connector.Change, seen string) connector.Change {
	change.IfMatch = change.View.Hash(unspell(seen)).String()
	return change
}

func grouped(changes ...connector.Change) []connector.Change {
	for i := range changes {
		changes[i].Group = "together"
	}
	return changes
}

func (r *repair) try(changes ...connector.Change) ([]connector.Outcome, error) {
	return r.writer.Apply(r.t.Context(), slices.Collect(maps.Values(r.paired)), changes)
}

func (r *repair) apply(changes ...connector.Change) []connector.Outcome {
	r.t.Helper()
	outcomes, err := r.try(changes...)
	require.NoError(r.t, err)
	return outcomes
}

// mustApply also claims that the same batch again goes through.
func (r *repair) mustApply(changes ...connector.Change) {
	r.t.Helper()
	require.Empty(r.t, r.apply(changes...))
	require.Empty(r.t, r.apply(changes...), "the same batch again")
}

// verdict is an outcome as a test expects it.
type verdict struct {
	change int
	reason connector.Reason
	says   string
	needs  []string // table/uid
}

func (r *repair) mustAnswer(outcomes []connector.Outcome, want ...verdict) {
	r.t.Helper()
	require.Len(r.t, outcomes, len(want), "%+v", outcomes)
	for i, outcome := range outcomes {
		require.Equal(r.t, want[i].change, outcome.Change, outcome.Message)
		require.Equal(r.t, want[i].reason, outcome.Reason, outcome.Message)
		require.Contains(r.t, outcome.Message, want[i].says)
		if want[i].needs != nil {
			var needs []string
			for _, id := range outcome.Needs {
				needs = append(needs, id.View.Table.Name+"/"+id.UID)
			}
			require.ElementsMatch(r.t, want[i].needs, needs)
		}
	}
}

// mustHold compares a query's rows, in any order, as the server itself spells them.
func (r *repair) mustHold(query string, want ...string) {
	r.t.Helper()
	require.ElementsMatch(r.t, want, r.rowsOf(query), query)
}

func (r *repair) rowsOf(query string) (rows []string) {
	r.t.Helper()
	results, err := r.db.runScript(r.t.Context(), r.db.localSettings()+query)
	require.NoError(r.t, err)
	for _, fields := range results[0] {
		values := make([]row.Value, len(fields))
		for i, field := range fields {
			values[i] = row.Value{Text: string(field), Null: field == nil}
		}
		rows = append(rows, spell(values))
	}
	return rows
}

// application is another session of the target, in an open transaction.
func (r *repair) application(script string) *pgx.Conn {
	r.t.Helper()
	return r.applicationAt(r.url, script)
}

func (r *repair) applicationAt(url, script string) *pgx.Conn {
	r.t.Helper()
	conn, err := pgx.Connect(r.t.Context(), url)
	require.NoError(r.t, err)
	r.t.Cleanup(func() { _ = conn.PgConn().Conn().Close() })
	_, err = conn.Exec(r.t.Context(), "BEGIN;"+script)
	require.NoError(r.t, err)
	return conn
}

// applyBehind applies changes that must wait for the application, which then runs the script.
func (r *repair) applyBehind(app *pgx.Conn, script string, changes ...connector.Change) ([]connector.Outcome, error) {
	r.t.Helper()
	done := make(chan error, 1)
	go func() {
		_, err := app.Exec(r.t.Context(), `DO $$ BEGIN
			WHILE NOT EXISTS (SELECT FROM pg_locks WHERE NOT granted AND pg_backend_pid() = ANY (pg_blocking_pids(pid))) LOOP
				PERFORM pg_sleep(0.01);
			END LOOP; END $$;`+script)
		done <- err
	}()
	outcomes, err := r.try(changes...)
	require.NoError(r.t, <-done)
	return outcomes, err
}
