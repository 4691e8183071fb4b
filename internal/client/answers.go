package client

import (
	"github.com/go-json-experiment/json"

	"sverka/internal/protocol"
)

// usualItemBytes is about how long an agent's item is as JSON.
const usualItemBytes = 96

// encodeAnswers leaves all but the lists of items to the library. Each object that it writes is opened again for one more field.
func encodeAnswers(call protocol.Answers) ([]byte, error) {
	answers := call.Answers
	items := 0
	for i := range answers {
		items += len(answers[i].Items)
	}
	if items == 0 {
		return encode(&call)
	}
	head, err := json.Marshal(struct {
		protocol.LinkKey

		Side protocol.Side `json:"side"`
	}{LinkKey: call.LinkKey, Side: call.Side})
	if err != nil {
		return nil, err
	}
	text := appendReopened(make([]byte, 0, usualItemBytes*items), head, `"answers":[`)
	for i, answer := range answers {
		if i > 0 {
			text = append(text, ',')
		}
		text, err = appendAnswer(text, answer)
		if err != nil {
			return nil, err
		}
	}
	return append(text, "]}"...), nil
}

func appendAnswer(text []byte, answer protocol.Answer) ([]byte, error) {
	items := answer.Items
	answer.Items = nil
	rest, err := encode(&answer)
	if err != nil || items == nil {
		return append(text, rest...), err
	}
	text, err = protocol.AppendItems(appendReopened(text, rest, `"items":`), items)
	return append(text, '}'), err
}

// appendReopened appends an object without its closing brace, and then the start of a further field.
func appendReopened(text, object []byte, field string) []byte {
	text = append(text, object[:len(object)-1]...)
	if len(object) > len("{}") {
		text = append(text, ',')
	}
	return append(text, field...)
}
