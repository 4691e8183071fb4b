package daycheck

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"sverka/internal/charset"
	"sverka/internal/tabular"
)

// file is one part on disk.
type file struct {
	path          string // for opening it
	location      string // under the folder, with slashes, in UTF-8
	key, snapshot string
	info          fs.FileInfo
}

// finder lists a day's parts.
type finder struct {
	charset charset.Decoder
	root    string
	pattern pattern
	roster  keys
	own     []string // the roster's and the manifest's paths, which may lie among the parts
}

// find gives the parts, oldest first, and the locations of files that fit the pattern but are not parts.
func (f finder) find() (parts []file, ignored []string, err error) {
	paths := []string{"."}
	for level := range strings.SplitSeq(f.pattern.text, "/") {
		paths, err = f.descend(paths, level)
		if err != nil {
			return nil, nil, err
		}
	}
	for _, relative := range paths {
		part := file{path: filepath.Join(f.root, relative), location: asUTF8(relative, f.charset)}
		r, ok := f.pattern.match(part.location, f.roster)
		part.key = r.key
		part.snapshot = r.snapshot
		part.info, err = os.Stat(part.path)
		switch {
		case errors.Is(err, fs.ErrNotExist): // It has just been renamed, or is a link to nothing.
		case err != nil:
			return nil, nil, err
		case !ok || f.isOwn(part.info):
		case !part.info.Mode().IsRegular() || !f.isPart(part):
			ignored = append(ignored, part.location)
		default:
			parts = append(parts, part)
		}
	}
	slices.SortFunc(parts, func(a, b file) int {
		return cmp.Or(a.info.ModTime().Compare(b.info.ModTime()),
			cmp.Compare(len(a.snapshot), len(b.snapshot)), cmp.Compare(a.snapshot, b.snapshot), cmp.Compare(a.location, b.location))
	})
	return parts, ignored, nil
}

// descend lists what fits one level in each of folders. A folder that cannot be listed is an error: it may hold parts.
func (f finder) descend(folders []string, level string) (paths []string, err error) {
	for _, folder := range folders {
		full := filepath.Join(f.root, folder)
		if info, err := os.Stat(full); err == nil && !info.IsDir() {
			continue
		}
		entries, err := os.ReadDir(full)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, fmt.Errorf("list the day's files: %w", err)
		}
		for _, entry := range entries {
			if f.pattern.admits(level, asUTF8(entry.Name(), f.charset)) {
				paths = append(paths, path.Join(folder, entry.Name()))
			}
		}
	}
	return paths, nil
}

func (f finder) isOwn(info fs.FileInfo) bool {
	return slices.ContainsFunc(f.own, func(path string) bool {
		own, err := os.Stat(path)
		return err == nil && os.SameFile(own, info)
	})
}

// isPart leaves out temporary files, and what exports put beside their parts: markers, checksums, logs.
func (f finder) isPart(part file) bool {
	_, listed := f.roster.resolve(part.key)
	if strings.HasSuffix(f.pattern.text, anyToken) && tabular.Extension(part.location) == "" {
		return false
	}
	if !listed && (strings.EqualFold(part.key, "manifest") || strings.EqualFold(part.key, "readme")) {
		return false
	}
	levels := strings.Split(strings.ToLower(f.pattern.text), "/")
	for i, name := range strings.Split(strings.ToLower(part.location), "/") {
		if listed { // A key of the roster may look like anything.
			name = strings.Replace(name, strings.ToLower(part.key), "key", 1)
		}
		if isTemporary(name) && !isTemporary(levels[i]) {
			return false
		}
	}
	return true
}

func isTemporary(name string) bool {
	if strings.IndexAny(name, "._~") == 0 || strings.HasSuffix(name, "~") {
		return true
	}
	return slices.ContainsFunc(strings.Split(name, ".")[1:], func(ending string) bool {
		return slices.Contains([]string{"tmp", "temp", "part", "partial", "filepart", "crdownload", "inprogress", "bak", "old", "swp"}, ending)
	})
}

// asUTF8 reads a name that an archive from Windows left in its own encoding.
func asUTF8(name string, decoder charset.Decoder) string {
	if utf8.ValidString(name) {
		return name
	}
	decoded, _ := io.ReadAll(decoder.Reader(fmt.Sprintf("the name %q", name), strings.NewReader(name))) // What cannot be read matches no part.
	return strings.ToValidUTF8(string(decoded), "\uFFFD")
}

func unchanged(a, b fs.FileInfo) bool {
	return os.SameFile(a, b) && a.Size() == b.Size() && a.ModTime().Equal(b.ModTime())
}
