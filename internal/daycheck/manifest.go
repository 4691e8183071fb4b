package daycheck

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"sverka/internal/protocol"
	"sverka/internal/spelling"
)

// readManifest reads the supplier's declaration, and respells its keys and totals as the roster and the command have them.
func (r *rules) readManifest(path string) (*protocol.Manifest, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("read the manifest: %w", err)
	}
	defer file.Close()
	var manifest protocol.Manifest
	err = explain(json.UnmarshalRead(r.Charset.Reader(path, file), &manifest,
		json.RejectUnknownMembers(true), json.MatchCaseInsensitiveNames(true), json.WithUnmarshalers(json.UnmarshalFunc(wholeNumber))))
	if err == nil {
		r.respell(&manifest)
		err = manifest.Validate()
	}
	if err != nil {
		return nil, fmt.Errorf("the manifest %s cannot be used: %w", path, err)
	}
	return &manifest, nil
}

// wholeNumber takes 4.0 and "4" for 4, as data frames and templates write it.
func wholeNumber(data []byte, n *int64) (err error) {
	digits, fraction, _ := strings.Cut(strings.Trim(string(data), `" `), ".")
	*n, err = strconv.ParseInt(digits, 10, 64)
	if err != nil || strings.Trim(fraction, "0") != "" {
		return errNotWhole
	}
	return nil
}

var errNotWhole = errors.New("is not a whole number")

// explain puts a decoding error in terms of the file, not of Go's types.
func explain(err error) error {
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return fmt.Errorf("it is not whole, valid JSON: %w at byte %d", syntax.Err, syntax.ByteOffset)
	}
	wrong, ok := errors.AsType[*json.SemanticError](err)
	switch {
	case !ok:
		return err
	case errors.Is(err, json.ErrUnknownName):
		return fmt.Errorf("%s is not a field of a manifest", wrong.JSONPointer)
	case errors.Is(err, errNotWhole):
		return fmt.Errorf("%s %w", wrong.JSONPointer, errNotWhole)
	}
	return fmt.Errorf("%s has the wrong kind of value", cmp.Or(string(wrong.JSONPointer), "the whole"))
}

func (r *rules) respell(manifest *protocol.Manifest) {
	for i, part := range manifest.Parts {
		key, _ := r.roster.resolve(string(part.Key))
		manifest.Parts[i].Key = protocol.Text(key)
		if part.Checksum != "" && !strings.Contains(part.Checksum, ":") { // as sha256sum prints it
			manifest.Parts[i].Checksum = checksumScheme + part.Checksum
		}
	}
	for _, column := range r.Totals {
		for _, name := range slices.Sorted(maps.Keys(manifest.Totals)) {
			if _, taken := manifest.Totals[column]; !taken && spelling.Column(name) == spelling.Column(column) {
				manifest.Totals[column] = manifest.Totals[name]
				delete(manifest.Totals, name)
			}
		}
	}
}
