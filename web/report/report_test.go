package report

import (
	"encoding/xml"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"sverka/internal/protocol"
	"sverka/web/locale"
)

const hostile = "<img src=x> | `a` *b*\n# c"

func fullRun() *protocol.Run {
	at := time.Date(2026, 9, 15, 10, 0, 0, 0, time.UTC)
	orders := protocol.TableResult{
		Entity: "orders", SourceRows: 30_000, TargetRows: 29_900, Accepted: 5, InFlight: 1, Unread: 2,
		Open:        map[protocol.Kind]int64{protocol.KindMissing: 100, protocol.KindBodyMismatch: 15_000},
		Written:     protocol.Written{Inserted: 3},
		InForce:     protocol.InForce{Rules: []string{"total: tolerance 0.005"}, Filters: []string{"id <> 7"}, Ignored: []string{"secret_note"}},
		Schema:      []protocol.SchemaDifference{{Detail: "total is NOT NULL on the source only"}},
		Ranges:      []protocol.RowRange{{Kind: protocol.KindMissing, Column: "id", First: "1", Last: "100", Rows: 100}, {Kind: protocol.KindExtra}},
		Acceptances: []protocol.Acceptance{{Kind: protocol.KindExtra, Rows: 3, By: "operator", At: at, Comment: hostile}, {Kind: protocol.KindExtra, Rows: 1}},
		Columns: []protocol.ChangedColumn{{Name: "at", Rows: 15_000, Patterns: []protocol.Pattern{
			{Kind: protocol.PatternShift, Detail: "3 h later on the target", Rows: 199, Sampled: 200}, {Kind: protocol.PatternOther, Rows: 1, Sampled: 200}}}},
		Rows: []protocol.Difference{
			{Kind: protocol.KindBodyMismatch, UID: "1", Columns: []string{"at"}, Values: []protocol.ValuePair{{Column: "at", Source: new(hostile)}}},
			{Kind: protocol.KindMissing, UID: "2", MovedFrom: "b"}},
	}
	return &protocol.Run{
		ID: "run-1", LinkKey: protocol.LinkKey{SourceID: "shop"}, Command: protocol.CommandSync, Outcome: protocol.RunFailed, StartedAt: at, EndedAt: &at,
		Source: protocol.Endpoint{Address: "postgres:prod/shop"}, Applied: 3, InDoubt: 1, Refused: 1, Partial: true, By: "nightly", Version: "1.0",
		Policy: protocol.Policy{Extra: protocol.ExtraDelete}, Warnings: []string{hostile}, Excluded: []string{"audit_log"}, TargetOnly: []string{"staging"},
		Tables: []protocol.TableResult{orders, {Entity: "units"}, {Entity: "events", Error: "permission denied"}, {Entity: "parents", Unaudited: true}},
	}
}

func render(t *testing.T, format Format, run *protocol.Run, language string) string {
	t.Helper()
	var out strings.Builder
	require.NoError(t, Write(&out, format, run, locale.Match(language)))
	require.NotContains(t, out.String(), "⟦")
	return out.String()
}

func TestEveryFormatSaysWhatWasLeftOutInBothLanguages(t *testing.T) {
	for _, format := range []Format{HTML, Markdown, JUnit} {
		for language, shift := range map[string]string{"en": "3 h later on the target", "ru": "в приёмнике позже на 3 ч"} {
			text := render(t, format, fullRun(), language)
			for _, want := range []string{shift, "run-1", "postgres:prod/shop", "secret_note", "0.005", "audit_log", "staging", "permission denied", "operator"} {
				require.Contains(t, text, want, "%s in %s", format, language)
			}
		}
	}
}

func TestUsersTextStaysText(t *testing.T) {
	require.NotContains(t, render(t, HTML, fullRun(), "en"), "<img")
	markdown := render(t, Markdown, fullRun(), "en")
	require.Contains(t, markdown, "| \\<img src=x\\> \\| \\`a\\` \\*b\\* \\# c |")
	require.Contains(t, markdown, "| `` \"<img src=x> \\| `a` *b*\\n# c\" `` | NULL |")
}

func TestOnlyAWholeComparisonReadsEqual(t *testing.T) {
	for want, table := range map[string]protocol.TableResult{
		"Equal":                          {},
		"Equal in all that was compared": {InForce: protocol.InForce{Ignored: []string{"note"}}},
		"Differs only as accepted":       {Accepted: 1},
		"Done; nothing was compared":     {Unaudited: true},
	} {
		run := &protocol.Run{Outcome: protocol.RunEqual, Tables: []protocol.TableResult{table}}
		require.Contains(t, render(t, Markdown, run, "en"), "**"+want+"**")
	}
}

func TestJUnitIsRedUnlessTheRunIsEqual(t *testing.T) {
	suiteOf := func(run *protocol.Run) testSuite {
		var parsed testSuites
		require.NoError(t, xml.Unmarshal([]byte(render(t, JUnit, run, "en")), &parsed))
		return parsed.Suite
	}
	full := suiteOf(fullRun())
	require.Equal(t, []int{4, 1, 1, 1}, []int{full.Tests, full.Failures, full.Errors, full.Skipped})
	for _, outcome := range protocol.RunOutcomes() {
		suite := suiteOf(&protocol.Run{Outcome: outcome, Error: "a\x00b"})
		require.Equal(t, outcome == protocol.RunEqual, suite.Failures+suite.Errors == 0, outcome)
	}
}
