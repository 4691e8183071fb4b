package store

import (
	"strconv"

	"github.com/go-json-experiment/json"

	"sverka/internal/broker/reconcile/discrepancy"
	"sverka/internal/compact"
	"sverka/internal/protocol"
)

// appendRecord appends a record as JSON. That of a row which has only been seen to differ is written by hand, and
// BenchmarkHandWrittenJSON says what that gains.
func appendRecord(text []byte, r *discrepancy.Record) ([]byte, error) {
	if plain, ok := appendPlainRecord(text, r); ok {
		return plain, nil
	}
	encoded, err := json.Marshal(r)
	return append(text, encoded...), err
}

func appendPlainRecord(text []byte, r *discrepancy.Record) (_ []byte, ok bool) {
	hasDetails := r.Side != "" || r.Ref != protocol.ObjectKey{} || r.Message != "" || r.Partner != ""
	hasPast := r.Decision != nil || len(r.History) > 0
	if hasDetails || hasPast || r.Fields == 0 || r.Source.Version != "" || r.Target.Version != "" {
		return nil, false
	}
	text = strconv.AppendInt(append(text, `{"f":`...), int64(r.Fields), 10)
	text = strconv.AppendInt(append(text, `,"n":`...), r.TimesSeen, 10)
	for _, member := range [...]struct{ opening, value, closing string }{
		{`,"s":{"h":`, r.Source.Hash, "}"},
		{`,"t":{"h":`, r.Target.Hash, "}"},
		{`,"first_run":`, r.FirstRun, ""},
		{`,"filter":`, r.Filter, ""},
	} {
		if member.value == "" {
			continue
		}
		text, ok = compact.AppendString(append(text, member.opening...), member.value)
		if !ok {
			return nil, false
		}
		text = append(text, member.closing...)
	}
	if r.Rules != nil {
		text = append(text, `,"rules":[`...)
		for i, rule := range r.Rules {
			if i > 0 {
				text = append(text, ',')
			}
			text = strconv.AppendUint(text, uint64(rule), 10)
		}
		text = append(text, ']')
	}
	return append(text, '}'), true
}
