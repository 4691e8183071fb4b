// Package static embeds all that the console's pages load, so that a browser needs no other host.
package static

import "embed"

// Files holds the stylesheet, the scripts and the icons.
//
//go:embed *.css *.js *.svg
var Files embed.FS
