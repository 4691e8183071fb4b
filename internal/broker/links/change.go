package links

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"sverka/internal/protocol"
)

// describeChange lists each setting that differs, as "extra: manual → delete". It is empty if none does.
func describeChange(before, after protocol.Settings) string {
	was := flatten(before)
	is := flatten(after)
	names := maps.Clone(was)
	maps.Copy(names, is)
	var changes []string
	for _, name := range slices.Sorted(maps.Keys(names)) {
		if was[name] != is[name] {
			changes = append(changes, fmt.Sprintf("%s: %s → %s", name, cmp.Or(was[name], "—"), cmp.Or(is[name], "—")))
		}
	}
	return strings.Join(changes, "; ")
}

func flatten(s protocol.Settings) map[string]string {
	flat := map[string]string{}
	for field, value := range reflect.ValueOf(s).Fields() {
		switch name := field.Tag.Get("json"); value.Kind() {
		case reflect.Map:
		case reflect.Float64:
			flat[name] = strconv.FormatFloat(value.Float(), 'f', -1, 64)
		default:
			flat[name] = fmt.Sprint(value)
		}
	}
	for entity, policy := range s.Entities {
		flat["conflict of "+entity] = string(policy.Conflict)
		flat["extra of "+entity] = string(policy.Extra)
		flat["missing of "+entity] = string(policy.Missing)
	}
	return flat
}
