package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

const sharedDefaults = `defaults:
  broker: http://127.0.0.1:1
  token: t
  side: source
  db: postgres://db.test:5432/office
links:
`

func saveLinks(t *testing.T, text string) string {
	path := filepath.Join(t.TempDir(), "links.yaml")
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func TestTheExampleOfLinksIsValid(t *testing.T) {
	t.Setenv("OFFICE_DB", "postgres://ann:hunter2@db.test:5432/office")
	for _, name := range []string{"OFFICE_TOKEN", "SHOP_12_TOKEN", "SHOP_14_TOKEN"} {
		t.Setenv(name, "hunter2")
	}
	got := invoke(t, "", "agent", "--check", "--links", "../../examples/links.yaml")
	require.Equal(t, exitClean, got.status, got.stderr)
	require.Contains(t, got.stdout, "shop-14/office: the target, postgres:db.test:5432/office, through https://sverka.example.com; audits only\n")
	require.Regexp(t, `office/shop-14: the source.*; repairs; the next audit is at .* 02:30 WES?T`, got.stdout)
	require.NotContains(t, got.stdout, "hunter2")
}

func TestAFlagTakesItsFirstValue(t *testing.T) {
	t.Setenv("SVERKA_TARGET_ID", "variable")
	const rest = "defaults: {broker: 'http://127.0.0.1:1', token: t, side: source, db: 'postgres://db.test/a', source-id: s"
	for _, c := range []struct{ file, typed, want string }{
		{rest + "}\nlinks: [{jobs: 1}]", "--jobs=2", "s/variable"},
		{rest + ", target-id: all}\ntarget-defaults: {target-id: side}\nlinks: [{jobs: 1}]", "--jobs=2", "s/all"},
		{rest + ", target-id: all}\nsource-defaults: {target-id: side}\nlinks: [{jobs: 1}]", "--jobs=2", "s/side"},
		{rest + "}\nsource-defaults: {target-id: side}\nlinks: [{target-id: link, table: [b, c]}]", "--table=a", "s/link"},
		{rest + "}\nlinks: [{target-id: link}]", "--target-id=typed", "s/typed"},
	} {
		got := invoke(t, "", "agent", "--check", "--links", saveLinks(t, c.file), c.typed)
		require.Contains(t, got.stdout, c.want+":", got.stderr)
	}
}

func TestAMistakeInTheFileOfLinksNamesItsLine(t *testing.T) {
	t.Setenv("SECRET", "hunter2")
	for rest, want := range map[string]string{
		"":                        "has no links",
		"- source_id: a":          `line 7: a link has no key "source_id"; did you mean "source-id"?`,
		"- target-id: a":          "line 7: --db, --broker and --source-id are all required",
		"- links: other.yaml":     `line 7: a link has no key "links"`,
		"- jobs: ${SECRET}":       `line 7: jobs must be a whole number, not "${SECRET}"`,
		"- repair: yes":           "line 7: repair must be true or false",
		"- repair:":               "line 7: repair has no value",
		"- db: [a, b]":            "line 7: db takes one value",
		"- token: ${UNSET_HERE}":  "line 7: token: the environment has no UNSET_HERE",
		"- token: ${SECRET":       "line 7: token: a variable reads ${NAME}",
		"- schedule: */5 * * * *": "line 7 begins with * or @, so quote it",

		"- source-id: a\n  jobs: 99":                     "line 8: link a/default: --jobs must be from 1 to 64",
		"- source-id: a\n  schedule: 0 2 * *":            "line 8: link a/default: --schedule: expected exactly 5 fields",
		"- source-id: a\n  db: mysql://a:${SECRET}/b@db": "line 8: link a/default: --db: the MySQL URL is malformed",
		"- source-id: a\n  config: absent.yaml":          "line 8: link a/default: read --config",
		"- source-id: a\n- source-id: a":                 "line 8: the link at line 7 already has the source of a/default",

		"- {source-id: a, report: r.md}\n- {source-id: b, report: ./r.md}": "line 8: the link at line 7 already has the file r.md",
	} {
		got := invoke(t, "", "agent", "--check", "--links", saveLinks(t, sharedDefaults+rest))
		require.Equal(t, exitFailed, got.status, rest)
		require.Contains(t, got.stderr, want)
		require.NotContains(t, got.stderr, "hunter2")
	}
}
