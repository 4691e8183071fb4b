package web

import (
	"crypto/sha256"
	"encoding/hex"
	"mime"
	"net/http"
	"path"
	"sync"

	"github.com/labstack/echo/v4"

	"sverka/static"
)

type asset struct {
	content  []byte
	checksum string
}

var assets = sync.OnceValue(func() map[string]asset {
	all := map[string]asset{}
	entries, _ := static.Files.ReadDir(".") // reading an embedded file cannot fail
	for _, entry := range entries {
		content, _ := static.Files.ReadFile(entry.Name())
		sum := sha256.Sum256(content)
		all[entry.Name()] = asset{content: content, checksum: hex.EncodeToString(sum[:6])}
	}
	return all
})

// assetURL carries the file's checksum, so a browser may keep it for ever and still sees a new release at once.
func assetURL(name string) string {
	return at("/static/"+name).with("v", assets()[name].checksum).String()
}

func serveAsset(c echo.Context) error {
	name := c.Param("name")
	found, ok := assets()[name]
	if !ok {
		return echo.ErrNotFound
	}
	header := c.Response().Header()
	header.Set("X-Content-Type-Options", "nosniff")
	// During an upgrade an old replica may be asked for a new file; its answer must not be kept.
	if c.QueryParam("v") == found.checksum {
		header.Set("Cache-Control", "public, max-age=31536000, immutable")
	}
	return c.Blob(http.StatusOK, mime.TypeByExtension(path.Ext(name)), found.content)
}
