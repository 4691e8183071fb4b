package sqlbase

import (
	"context"
	"database/sql/driver"
	"fmt"
	"slices"
	"strconv"

	"sverka/internal/connector/apply"
)

// clause is a piece of SQL with its parameters.
type clause struct {
	sql  string
	args []driver.Value
}

func plain(sql string) clause { return clause{sql: sql} }

func concat(clauses ...clause) clause {
	var whole clause
	for _, c := range clauses {
		whole.sql += c.sql
		whole.args = append(whole.args, c.args...)
	}
	return whole
}

// allOf joins the conditions that are not empty.
func allOf(conditions ...clause) clause {
	var all clause
	for _, condition := range conditions {
		switch {
		case condition.sql == "":
		case all.sql == "":
			all = concat(plain("("), condition, plain(")"))
		default:
			all = concat(all, plain(" AND ("), condition, plain(")"))
		}
	}
	return all
}

// where makes a WHERE clause, which may be empty, of some conditions.
func where(conditions ...clause) clause {
	all := allOf(conditions...)
	if all.sql == "" {
		return all
	}
	return concat(plain(" WHERE "), all)
}

func (r *reader) query(ctx context.Context, query clause, each func([]driver.Value) error) error {
	return r.session.Query(ctx, query.sql, query.args, each)
}

// constant is a connector.Constant, bound to its column.
type constant struct {
	field  *field
	stored driver.Value
	held   clause // the condition that a row has it
}

func (r *reader) constants(ctx context.Context, p *selection) ([]constant, error) {
	var constants []constant
	for _, given := range p.view.Constants {
		f, err := r.field(ctx, p.table, given.Column, nil)
		if err != nil {
			return nil, err
		}
		stored, err := f.parameter(given.Value)
		if err != nil {
			return nil, &apply.Fault{Kind: apply.Denied, Message: fmt.Sprintf("target.constants: %v", err)}
		}
		c := constant{field: f, stored: stored, held: clause{f.quoted + " = " + f.Operand.Of(placeholder), []driver.Value{stored}}}
		// A SQLite column with no type tells 12 from '12', and the config cannot say which the application stores.
		if n, err := strconv.ParseInt(given.Value.Text, 10, 64); err == nil && f.Type.Dynamic && stored == strconv.FormatInt(n, 10) {
			c.stored = n
			c.held = clause{f.quoted + " IN (" + repeat(placeholder, ", ", 2) + ")", []driver.Value{n, stored}}
		}
		constants = append(constants, c)
	}
	return constants, nil
}

// added returns the constants that an insert must write besides the view's columns.
func (p *selection) added() []constant {
	return slices.DeleteFunc(slices.Clone(p.constants), func(c constant) bool { return !p.view.Adds(c.field.Name) })
}

// meets is the condition that a row has the view's constants and meets a filter. It may be empty.
// The table must go by its own name, which the filter may use.
func (p *selection) meets(filter string) clause {
	var conditions []clause
	for _, c := range p.constants {
		conditions = append(conditions, c.held)
	}
	if filter != "" {
		conditions = append(conditions, plain(filter+"\n")) // the filter may end in a comment
	}
	return allOf(conditions...)
}

// inScope is the WHERE clause of the view's rows that meet a further condition.
func (p *selection) inScope(conditions ...clause) clause {
	return where(append(conditions, p.meets(p.view.Where))...)
}

// own is the condition that a row is not another's. It is empty where none is.
func (p *selection) own() clause { return p.meets(p.view.OwnWhere()) }

// ownFlag selects 1 for a row that is not another's, and else NULL.
func (p *selection) ownFlag() clause {
	if !p.view.Shared() {
		return plain("1")
	}
	return concat(plain("CASE WHEN "), p.own(), plain(" THEN 1 END"))
}

// ownRows is an item of FROM, which needs an alias, for the rows that are not another's.
func (p *selection) ownRows() clause {
	if !p.view.Shared() && p.table.Query == "" {
		return plain(p.quoted)
	}
	list := p.fields.join(", ", func(f *field) string { return f.quoted })
	return concat(plain("(SELECT "+list+" FROM "+p.from), where(p.own()), plain(")"))
}

// completed adds the constants' columns to some names.
func (p *selection) completed(names []string) []string {
	for _, c := range p.constants {
		names = append(names, c.field.Name)
	}
	return names
}
