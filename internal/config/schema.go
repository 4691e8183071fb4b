package config

import _ "embed"

// Schema is the file's JSON Schema, for editors. Parse does not use it.
//
//go:embed schema.json
var Schema string
