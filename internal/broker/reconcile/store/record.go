package store

import (
	"encoding/binary"
	"encoding/hex"
	"errors"
	"strings"

	"github.com/go-json-experiment/json"

	"sverka/internal/broker/reconcile/compare"
	"sverka/internal/broker/reconcile/discrepancy"
	"sverka/internal/protocol"
)

// A record is stored as JSON, unless its object has only been seen to differ. Those come by the million, and are packed into
// a third of the bytes: a zero, which begins no JSON, and then the fields in the order of packRecord. This format is stored.
//
// A number is a varint, and a text is its length and its bytes. An agent's hash is a zero and its 16 bytes. Any other is a one and a text.

const (
	packedMark = 0

	agentScheme    = "row128:"
	agentHashBytes = 16
	agentHashMark  = 0
	otherHashMark  = 1
)

var errPackedRecord = errors.New("its packed record is malformed")

func appendRecord(data []byte, r *discrepancy.Record) ([]byte, error) {
	hasDetails := r.Side != "" || r.Ref != protocol.ObjectKey{} || r.Message != "" || r.Partner != ""
	if !hasDetails && r.Decision == nil && len(r.History) == 0 {
		return packRecord(data, r), nil
	}
	encoded, err := json.Marshal(r)
	return append(data, encoded...), err
}

func readRecord(data []byte, r *discrepancy.Record) error {
	if len(data) > 0 && data[0] == packedMark {
		return unpackRecord(data[1:], r)
	}
	return json.Unmarshal(data, r)
}

func packRecord(data []byte, r *discrepancy.Record) []byte {
	data = append(data, packedMark)
	data = binary.AppendUvarint(data, uint64(r.Fields))
	data = binary.AppendUvarint(data, uint64(r.TimesSeen))
	data = packHash(packText(data, r.Source.Version), r.Source.Hash)
	data = packHash(packText(data, r.Target.Version), r.Target.Hash)
	data = packText(packText(data, r.FirstRun), r.Filter)
	if r.Rules == nil {
		return data
	}
	data = binary.AppendUvarint(data, uint64(len(r.Rules)))
	for _, rule := range r.Rules {
		data = binary.AppendUvarint(data, uint64(rule))
	}
	return data
}

func packText(data []byte, text string) []byte {
	return append(binary.AppendUvarint(data, uint64(len(text))), text...)
}

func packHash(data []byte, hash string) []byte {
	digits, isAgents := strings.CutPrefix(hash, agentScheme)
	if isAgents && len(digits) == 2*agentHashBytes && protocol.NormalHash(hash) == hash {
		if packed, err := hex.AppendDecode(append(data, agentHashMark), []byte(digits)); err == nil {
			return packed
		}
	}
	return packText(append(data, otherHashMark), hash)
}

func unpackRecord(data []byte, r *discrepancy.Record) error {
	u := unpacker{rest: data}
	r.Fields = compare.Fields(u.number())
	r.TimesSeen = int64(u.number())
	r.Source = discrepancy.Copy{Version: u.text(), Hash: u.hash()}
	r.Target = discrepancy.Copy{Version: u.text(), Hash: u.hash()}
	r.FirstRun = u.text()
	r.Filter = u.text()
	if len(u.rest) > 0 {
		r.Rules = []uint32{}
		for n := u.number(); n > 0 && !u.failed; n-- {
			r.Rules = append(r.Rules, uint32(u.number()))
		}
	}
	if u.failed || len(u.rest) > 0 {
		return errPackedRecord
	}
	return nil
}

// unpacker reads nothing more once it has failed.
type unpacker struct {
	rest   []byte
	failed bool
}

func (u *unpacker) take(n uint64) []byte {
	if n > uint64(len(u.rest)) {
		*u = unpacker{failed: true}
		return nil
	}
	taken := u.rest[:n]
	u.rest = u.rest[n:]
	return taken
}

func (u *unpacker) number() uint64 {
	n, size := binary.Uvarint(u.rest)
	if size <= 0 {
		*u = unpacker{failed: true}
		return 0
	}
	u.rest = u.rest[size:]
	return n
}

func (u *unpacker) text() string { return string(u.take(u.number())) }

func (u *unpacker) hash() string {
	if u.number() != agentHashMark {
		return u.text()
	}
	var text [len(agentScheme) + 2*agentHashBytes]byte
	return string(hex.AppendEncode(append(text[:0], agentScheme...), u.take(agentHashBytes)))
}
