package schemadiff

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"sverka/internal/connector"
	"sverka/internal/row"
)

// column reads "engine kind native".
func column(text string) declared {
	parts := strings.SplitN(text, " ", 3)
	return declared{engine: parts[0], Column: connector.Column{Type: row.Type{Kind: row.Kind(parts[1])}, Native: parts[2]}}
}

func TestTypesDifferInMeaningOrRoom(t *testing.T) {
	for _, c := range []struct {
		source, target string
		differ         bool
	}{
		{"postgres number integer", "postgres number bigint", true},
		{"mysql number int(11)", "mysql number int", false},
		{"mysql json longtext", "mysql json json", false},
		{"sqlite text VARCHAR (10)", "sqlite text varchar(10)", false},
		{"mysql number int(11)", "postgres number bigint", false},
		{"mysql number int(10) unsigned", "postgres number integer", true},
		{"mysql number bigint(20) unsigned", "postgres number numeric(20,0)", false},
		{"postgres number integer", "mysql number bigint unsigned", true},
		{"mysql number decimal(10,2)", "postgres number numeric(10,2)", false},
		{"mysql number decimal(10,2)", "postgres number numeric(10,1)", true},
		{"mysql number decimal(10,2)", "postgres float64 double precision", true},
		{"mysql float64 double", "postgres float32 real", true},
		{"mysql number tinyint(1)", "postgres bool boolean", false},
		{"mysql text varchar(20)", "postgres text character varying(20)", false},
		{"mysql text text", "postgres text character varying(20)", true},
		{"mysql timestamp datetime", "postgres instant timestamp with time zone", false},
		{"postgres timestamp timestamp without time zone", "mysql timestamp datetime(3)", true},
		{"postgres instant timestamp(3) with time zone", "mysql timestamp datetime(3)", false},
		{"mysql date date", "postgres text text", true},
		{"postgres uuid uuid", "mysql char char(36)", false},
		{"sqlite text TEXT", "postgres date date", false},
		{"sqlite number INTEGER", "postgres text text", true},
	} {
		require.Equal(t, c.differ, typesDiffer(column(c.source), column(c.target)), "%s to %s", c.source, c.target)
	}
}

func TestMariaDBsJSONIsNamedAsSuch(t *testing.T) {
	require.Equal(t, "longtext (JSON)", column("mysql json longtext").name())
	require.Equal(t, "json", column("mysql json json").name())
	require.Equal(t, "longtext", column("mysql text longtext").name())
}
