package body

import (
	"fmt"
	"strconv"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"sverka/internal/connector"
)

// absent is shared by all the rows of a fill.
var absent = jsontext.Value(strconv.Quote(connector.Absent))

// EncodeIfMatch spells a change's IfMatch for the broker, which passes it on unread.
func EncodeIfMatch(ifMatch string) jsontext.Value {
	switch ifMatch {
	case "":
		return nil
	case connector.Absent:
		return absent
	default:
		return jsontext.Value(strconv.Quote(ifMatch))
	}
}

// DecodeIfMatch reads what EncodeIfMatch wrote.
func DecodeIfMatch(raw jsontext.Value) (string, error) {
	switch string(raw) {
	case "", "null":
		return "", nil
	case string(absent):
		return connector.Absent, nil
	}
	var hash string
	if err := json.Unmarshal(raw, &hash); err != nil {
		return "", fmt.Errorf("its if_match must be a row's hash or %s", absent)
	}
	return hash, nil
}
