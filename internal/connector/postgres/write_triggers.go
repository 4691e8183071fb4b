package postgres

import (
	"context"
	"fmt"
	"strings"

	"sverka/internal/connector/apply"
)

// triggersQuery lists the user's triggers and rules that act on a write in an ordinary session.
// The bits of tgtype are 4 for INSERT, 8 for DELETE and 16 for UPDATE. Version 14 marks a partition's copy of its
// parent's trigger as internal.
const triggersQuery = `
SELECT tgrelid::regclass::text, quote_ident(tgname), false, tgenabled = 'A', tgtype & 8 <> 0
FROM tree, pg_trigger
WHERE tgrelid = ANY (tree.oids) AND (NOT tgisinternal OR tgconstraint = 0) AND tgenabled IN ('O', 'A') AND tgtype & 28 <> 0
UNION ALL
SELECT ev_class::regclass::text, quote_ident(rulename), true, ev_enabled = 'A', ev_type = '4'
FROM pg_rewrite WHERE ev_class = $1 AND ev_enabled IN ('O', 'A')`

type trigger struct {
	Table, Name              string // quoted
	IsRule, Always, OnDelete bool
}

// takeTriggers notes what will fire, having first disabled the triggers if the writer was told to.
// Others never see them off: the change is undone before the transaction commits.
func (tx *writeTx) takeTriggers(ctx context.Context, t *writeTable, triggers []trigger) error {
	var statements strings.Builder
	for _, trigger := range triggers {
		if tx.options.TriggersOff && !trigger.IsRule {
			t.disabled = append(t.disabled, trigger)
			fmt.Fprintf(&statements, "ALTER TABLE ONLY %s DISABLE TRIGGER %s;", trigger.Table, trigger.Name)
			continue
		}
		t.rules.Triggers = true
		t.rules.DeleteTriggers = t.rules.DeleteTriggers || trigger.OnDelete
		t.rewritten = t.rewritten || trigger.IsRule
	}
	if len(t.disabled) == 0 {
		return nil
	}
	err := tx.exec(ctx, statements.String())
	if fault := apply.AsFault(err); fault != nil {
		return apply.Deny("its triggers cannot be turned off: %s", fault.Message)
	}
	return err
}

// restoreTriggers gives each disabled trigger the very mode that it had, partition by partition.
func (tx *writeTx) restoreTriggers(ctx context.Context, t *writeTable) error {
	if len(t.disabled) == 0 {
		return nil
	}
	var statements strings.Builder
	for _, trigger := range t.disabled {
		mode := "ENABLE"
		if trigger.Always {
			mode = "ENABLE ALWAYS"
		}
		fmt.Fprintf(&statements, "ALTER TABLE ONLY %s %s TRIGGER %s;", trigger.Table, mode, trigger.Name)
	}
	return tx.exec(ctx, statements.String())
}
