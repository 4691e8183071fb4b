package display

import (
	"fmt"
	"io"
	"strings"

	"sverka/internal/protocol"
	"sverka/internal/words"
)

// maxPlaces is how many columns or tables are named for one rule or filter. --json has them all.
const maxPlaces = 6

// printInForce lists all that narrowed or loosened the comparison, each thing once.
func printInForce(w io.Writer, tables []protocol.TableResult) {
	var things []string
	places := map[string][]string{}
	add := func(thing, place string) {
		if places[thing] == nil {
			things = append(things, thing)
		}
		places[thing] = append(places[thing], place)
	}
	for _, t := range tables {
		for _, rule := range t.InForce.Rules {
			column, thing, found := strings.Cut(rule, ": ")
			if found {
				add(thing, t.Entity+"."+column)
			} else {
				add(rule, t.Entity)
			}
		}
		for _, filter := range t.InForce.Filters {
			add("filter "+filter, t.Entity)
		}
		for _, column := range t.InForce.Ignored {
			add("ignored", t.Entity+"."+column)
		}
	}
	if len(things) > 0 {
		fmt.Fprintln(w, "\nIn force")
	}
	for _, thing := range things {
		all := places[thing]
		named := strings.Join(all[:min(len(all), maxPlaces)], ", ")
		if len(all) > maxPlaces {
			named += " and " + words.Number(int64(len(all)-maxPlaces)) + " more"
		}
		fmt.Fprintf(w, "  %s: %s\n", printable(thing), printable(named))
	}
}

// qualifier returns what must follow the word "equal" when it is said of some tables, or "" if nothing must.
func qualifier(tables ...protocol.TableResult) string {
	var ruled, filtered, ignoring, resumed bool
	for _, t := range tables {
		ruled = ruled || len(t.InForce.Rules) > 0
		filtered = filtered || len(t.InForce.Filters) > 0 || t.Unread > 0
		resumed = resumed || t.Resumed != nil
		ignoring = ignoring || len(t.InForce.Ignored) > 0
	}
	var parts []string
	if resumed {
		parts = append(parts, " when read")
	}
	if ruled {
		parts = append(parts, " under the rules")
	}
	if filtered {
		parts = append(parts, " within the filter")
	}
	if ignoring {
		parts = append(parts, " but for ignored columns")
	}
	return strings.Join(parts, ",")
}
