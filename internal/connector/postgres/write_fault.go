package postgres

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"sync"

	"github.com/jackc/pgx/v5/pgconn"

	"sverka/internal/connector/apply"
)

// serverTrouble are the classes of error that say nothing about a row: the connection, the transaction's state,
// resources, an operator, the system, and the server's own faults.
var serverTrouble = []string{"08", "25", "3B", "53", "57", "58", "F0", "XX"}

// copyColumn finds the column in the context of a COPY's error. In another language it finds none.
var copyColumn = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`COPY .*, line \d+, column (.+?): "`) })

// classify sorts an error into the three that apply.Tx tells apart.
func classify(err error) error {
	failure, ok := errors.AsType[*pgconn.PgError](err)
	if !ok || failure.SeverityUnlocalized != "ERROR" || slices.Contains(serverTrouble, failure.Code[:2]) {
		return explainTimeout(err)
	}
	// A message may quote a whole value, of any size.
	fault := &apply.Fault{Message: fmt.Sprintf("%.400s", failure.Message)}
	switch failure.Code {
	case "40P01":
		return fmt.Errorf("%w: %s", apply.ErrDeadlock, failure.Message)
	case "40001", "55P03":
		return fmt.Errorf("%w: %s", apply.ErrBusy, failure.Message)
	case "23503", "23001":
		fault.Kind = apply.ForeignKey
	case "23505", "23P01":
		fault.Kind = apply.Duplicate
	case "23502", "23514":
		return fault // the detail would only repeat the row
	}
	// An error with a position comes from parsing the statement, and one with a context from a row or a function.
	if failure.Where == "" && (failure.Code == "42501" || failure.Position > 0) {
		fault.Kind = apply.Denied
	}
	if failure.Detail != "" {
		fault.Message += fmt.Sprintf(" (%.400s)", failure.Detail)
	}
	if match := copyColumn().FindStringSubmatch(failure.Where); match != nil {
		fault.Message = "column " + match[1] + ": " + fault.Message
	}
	return fault
}
