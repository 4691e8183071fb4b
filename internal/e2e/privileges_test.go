package e2e

import (
	"net/url"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"sverka/internal/testkit/pgtest"
)

// documentedRole makes a role that has only what docs/reference/safety.md grants to the named one, and answers its URL.
func documentedRole(t *testing.T, ownerURL, documented string) string {
	t.Helper()
	page, err := os.ReadFile("../../docs/reference/safety.md")
	require.NoError(t, err)
	grants := regexp.MustCompile(`(?m)^GRANT .* TO `+documented+`;$`).FindAllString(string(page), -1)
	require.NotEmpty(t, grants)

	address, err := url.Parse(ownerURL)
	require.NoError(t, err)
	database := strings.TrimPrefix(address.Path, "/")
	role, admin := database+"_"+documented, pgtest.AdminURL(t, ownerURL)
	pgtest.Exec(t, admin, "CREATE ROLE "+role+" LOGIN PASSWORD 'test'")
	t.Cleanup(func() { pgtest.Exec(t, admin, "DROP OWNED BY "+role+"; DROP ROLE "+role) })

	pgtest.Exec(t, admin, "REVOKE ALL ON DATABASE "+database+" FROM PUBLIC; REVOKE ALL ON SCHEMA public FROM PUBLIC")
	pgtest.Exec(t, ownerURL, strings.NewReplacer(documented, role, "DATABASE shop", "DATABASE "+database).Replace(strings.Join(grants, "\n")))
	address.User = url.UserPassword(role, "test")
	return address.String()
}

func TestDocumentedPrivilegesAreEnough(t *testing.T) {
	t.Parallel()
	owners := newPair(t, `
		create table rack (id serial primary key, label text not null unique);
		create table crate (id int, rack int references rack, primary key (id)) partition by hash (id);
		create table crate_all partition of crate for values with (modulus 1, remainder 0);
		create table weighing (grams int)`,
		`insert into rack values (1, 'a'), (2, 'b'), (7, 'c'); insert into crate values (1, 7); insert into weighing values (1), (1)`,
		`insert into rack values (1, 'b'), (2, 'a'), (3, 'c'); insert into crate values (1, 3), (2, 3); insert into weighing values (2)`)

	limited := *owners
	limited.source, limited.target = documentedRole(t, owners.source, "sverka_reader"), documentedRole(t, owners.target, "sverka_reader")
	limited.run(1, "audit")
	require.Contains(t, limited.run(1, "sync").stderr, "permission denied")

	limited.target = documentedRole(t, owners.target, "sverka_writer")
	limited.run(0, "sync", "--extra", "delete")
	owners.requireEqual()
	require.Equal(t, "8", value(t, owners.target, "select nextval('rack_id_seq')"))
}
