package display

import (
	"fmt"
	"time"

	"sverka/internal/agent"
	"sverka/internal/protocol"
	"sverka/internal/words"
)

func age(resumed *protocol.Resumed) time.Duration {
	return time.Since(resumed.ReadAt).Round(time.Second)
}

// ageOf returns what follows the state of a table that was not read again, or "".
func ageOf(t *protocol.TableResult) string {
	if t.Resumed == nil {
		return ""
	}
	return fmt.Sprintf(" (%s ago)", age(t.Resumed))
}

// resumed says how much a run with --resume has kept, and how old that is.
func resumed(r *agent.Result) string {
	var oldest *protocol.Resumed
	tables := 0
	for _, t := range r.Tables {
		if t.Resumed == nil {
			continue
		}
		tables++
		if oldest == nil || t.Resumed.ReadAt.Before(oldest.ReadAt) {
			oldest = t.Resumed
		}
	}
	if oldest == nil {
		return "There was nothing to resume, so no earlier result was used."
	}
	return fmt.Sprintf("Resumed: %s not read again. The oldest result is %s old, from %s UTC (run %s).",
		words.Count(tables, "table"), age(oldest), oldest.ReadAt.UTC().Format(time.DateTime), printable(oldest.Run))
}
