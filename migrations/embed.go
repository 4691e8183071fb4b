// Package migrations holds the broker's schema as numbered goose files, built into the binary.
package migrations

import "embed"

// Files are the migrations. They only go up: a downgrade is a restore from backup.
//
//go:embed *.sql
var Files embed.FS
