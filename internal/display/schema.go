package display

import (
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"sverka/internal/protocol"
)

// printSchema lists what --schema has found.
func printSchema(w io.Writer, differences []protocol.SchemaDifference) {
	if len(differences) == 0 {
		return
	}
	fmt.Fprintln(w, "\nSchema")
	aligned := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	for _, d := range differences {
		fmt.Fprintf(aligned, "  %s\t%s\t%s\n", printable(d.Entity), strings.ReplaceAll(string(d.Kind), "_", " "), printable(d.Detail))
	}
	_ = aligned.Flush()
}
