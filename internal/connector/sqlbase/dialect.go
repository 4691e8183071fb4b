package sqlbase

import (
	"strconv"
	"strings"
)

// Dialect is where the engines' SQL differs.
type Dialect struct {
	// Quote spells the name of a table, a column or an index.
	Quote func(name string) string

	// Placeholder spells a statement's nth parameter, counted from 1.
	Placeholder func(n int) string

	// Limit makes a whole SELECT return at most so many rows.
	Limit func(query string, rows int) string

	// Savepoint returns the statements of the savepoint with this name.
	Savepoint func(name string) Savepoint

	// Is is the equality under which NULL equals NULL.
	Is string

	// RowsPerStatement bounds the rows that one statement looks up or inserts. Many spare round trips to a server;
	// a library is fastest running one prepared statement again and again.
	RowsPerStatement int

	// ForUpdate and ForShare end a SELECT that locks its rows. They are empty where a writer locks the whole database.
	ForUpdate, ForShare string

	// OneRow ends an UPDATE or DELETE that must touch only one of several identical rows.
	OneRow string

	// BeginLax makes a writer that restores rows bend values to fit, and EndLax ends that. See Codec.EmptyIfLax.
	BeginLax, EndLax string

	// CheckStatement, if set, may refuse a statement before the driver sees it.
	CheckStatement func(statement string) error
}

// Savepoint is the statements that set a savepoint, go back to it, and forget it. An engine may need none for the last.
type Savepoint struct {
	Set, RollBack, Release []string
}

// Backticks is a Dialect.Quote.
func Backticks(name string) string { return "`" + strings.ReplaceAll(name, "`", "``") + "`" }

// QuestionMark is a Dialect.Placeholder.
func QuestionMark(int) string { return "?" }

// LimitClause is a Dialect.Limit.
func LimitClause(query string, rows int) string { return query + " LIMIT " + strconv.Itoa(rows) }

// StandardSavepoint is a Dialect.Savepoint.
func StandardSavepoint(name string) Savepoint {
	return Savepoint{
		Set:      []string{"SAVEPOINT " + name},
		RollBack: []string{"ROLLBACK TO SAVEPOINT " + name},
		Release:  []string{"RELEASE SAVEPOINT " + name},
	}
}

// placeholder stands for a parameter while this package puts a statement together, since a parameter's number is known
// only at the end. Unlike a question mark, it occurs in no name and in no user's filter.
const placeholder = "\x00parameter\x00"

// bind spells a finished statement's parameters in the dialect.
func (d Dialect) bind(statement string) string {
	var bound strings.Builder
	for n, piece := range strings.Split(statement, placeholder) {
		if n > 0 {
			bound.WriteString(d.Placeholder(n))
		}
		bound.WriteString(piece)
	}
	return bound.String()
}

// limit is Limit for a query with parameters.
func (d Dialect) limit(query clause, rows int) clause {
	return clause{sql: d.Limit(query.sql, rows), args: query.args}
}
