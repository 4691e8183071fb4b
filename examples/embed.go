// Package examples holds files to copy and adapt. The binary embeds the one that it uses itself.
package examples

import _ "embed"

// Shop is the config of the demo's shop.
//
//go:embed shop.yaml
var Shop []byte
