package pairing

import (
	"cmp"
	"strings"

	"sverka/internal/config"
)

// narrowed returns a table's settings with the run's --where added to its filters.
func narrowed(settings config.Table, cfg *config.Config) config.Table {
	settings.Target.Where = both(cmp.Or(settings.Target.Where, settings.Where), cmp.Or(cfg.TargetWhere, cfg.Where))
	settings.Where = both(settings.Where, cfg.Where)
	return settings
}

// both joins two conditions in a way that SQL and OData read alike. Either may be empty.
func both(first, second string) string {
	if first == "" || second == "" {
		return first + second
	}
	return enclosed(first) + " and " + enclosed(second)
}

func enclosed(condition string) string {
	if strings.Contains(condition, "--") || strings.Contains(condition, "#") {
		condition += "\n" // it may end in a comment
	}
	return "(" + condition + ")"
}
