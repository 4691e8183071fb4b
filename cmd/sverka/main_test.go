package main

import (
	"bytes"
	"strings"
	"testing"

	"github.com/spf13/pflag"
	"github.com/stretchr/testify/require"

	"sverka/internal/broker/auth"
	"sverka/internal/protocol"
	"sverka/internal/testkit/brokertest"
)

type invocation struct {
	status         int
	stdout, stderr string
}

func invoke(t *testing.T, stdin string, args ...string) invocation {
	t.Helper()
	var stdout, stderr bytes.Buffer
	status := run(t.Context(), args, strings.NewReader(stdin), &stdout, &stderr)
	return invocation{status, stdout.String(), stderr.String()}
}

func TestAMistakeOnTheCommandLineIsStatus2(t *testing.T) {
	for args, want := range map[string]string{
		"sevre": "Did you mean this?\n\tserve",
		"audit --source sqlite:a --target sqlite:b --target sqlite:c": "--target is given 2 times",
		"sync --source sqlite:a --source sqlite:a --target sqlite:b":  "--source is given 2 times",
		"agent --db sqlite:a --db sqlite:b":                           "--db is given 2 times",
		"token make":                                                  `unknown command "make"`,
		"serve --lisen x":                                             "unknown flag: --lisen; see `sverka serve --help`",
		"serve --log-format xml":                                      "text or json",
		"token create --role viewer":                                  `"name" not set`,
		"user add anna --role viewer":                                 "--password-stdin",
	} {
		got := invoke(t, "", strings.Fields(args)...)
		require.Equal(t, exitFailed, got.status, args)
		require.Contains(t, got.stderr, want)
		require.Empty(t, got.stdout)
	}
}

func TestEveryFlagHasAVariable(t *testing.T) {
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	given, unset := flags.String("source-id", "", ""), flags.String("data-dir", "", "")
	tables := flags.StringArray("table", nil, "")
	flags.Int("page-size", 0, "")
	require.NoError(t, flags.Parse([]string{"--source-id=flag"}))
	t.Setenv("SVERKA_SOURCE_ID", "variable")
	t.Setenv("SVERKA_DATA_DIR", "a, b")
	t.Setenv("SVERKA_TABLE", "a, b")
	t.Setenv("SVERKA_PAGE_SIZE", "many")

	require.ErrorContains(t, applyEnvironment(flags), "SVERKA_PAGE_SIZE")
	require.Equal(t, "flag", *given)
	require.Equal(t, "a, b", *unset)
	require.Equal(t, []string{"a", "b"}, *tables)
}

func TestHelpShowsNoSecret(t *testing.T) {
	t.Setenv("SVERKA_ADMIN_TOKEN", "hunter2")
	help := invoke(t, "", "serve", "--help").stdout
	require.Contains(t, help, "--admin-token")
	require.NotContains(t, help, "hunter2")
}

func TestShellsCompleteRoles(t *testing.T) {
	require.Contains(t, invoke(t, "", "__complete", "user", "add", "--role", "").stdout, "operator\n")
}

func TestTokensAndUsersMadeOnTheCommandLineWork(t *testing.T) {
	s := brokertest.Start(t)
	t.Setenv("SVERKA_DATABASE_URL", s.DatabaseURL)

	made := invoke(t, "", "token", "create", "--name", "night", "--role", "source,operator", "--source-id", "erp")
	require.Equal(t, exitClean, made.status, made.stderr)
	holder := s.As(strings.TrimSuffix(made.stdout, "\n"))
	require.Equal(t, "erp", brokertest.Call[protocol.LinkInfo](t, holder, "PATCH", "/links/erp/dwh", "{}").SourceID)
	holder.Refused(t, 403, "PATCH", "/links/crm/dwh", "{}")

	add := []string{"user", "add", "Анна", "--role", "viewer", "--password-stdin"}
	require.Equal(t, exitClean, invoke(t, "\uFEFF long enough \r\n", add...).status)
	_, err := s.Services.Auth.SignIn(t.Context(), auth.Attempt{Name: "Анна", Password: " long enough "})
	require.NoError(t, err)
	require.Equal(t, exitFailed, invoke(t, "another password", add...).status)
}
