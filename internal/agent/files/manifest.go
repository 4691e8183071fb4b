package files

import (
	"fmt"
	"os"
	"strings"

	"github.com/go-json-experiment/json"

	"sverka/internal/agent/files/spelling"
	"sverka/internal/agent/files/table"
	"sverka/internal/protocol"
)

// readManifest reads the supplier's declaration, and respells its keys and totals as the roster and the command have them.
func (r *rules) readManifest(path string) (*protocol.Manifest, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("read the manifest: %w", err)
	}
	defer file.Close()
	var manifest protocol.Manifest
	err = json.UnmarshalRead(table.Decode(file), &manifest, json.RejectUnknownMembers(true), json.MatchCaseInsensitiveNames(true))
	if err == nil {
		r.respell(&manifest)
		err = manifest.Validate()
	}
	if err != nil {
		return nil, fmt.Errorf("the manifest %s cannot be used: %w", path, err)
	}
	return &manifest, nil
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
		for name, total := range manifest.Totals {
			if _, taken := manifest.Totals[column]; !taken && spelling.Column(name) == spelling.Column(column) {
				delete(manifest.Totals, name)
				manifest.Totals[column] = total
			}
		}
	}
}
