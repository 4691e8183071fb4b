// Package onectest is a stand-in for 1C's standard OData interface, since no real one is to be had for tests. It is
// as awkward as the real one is reported to be, so that a careless client fails against it.
package onectest

import (
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
)

// The only account, and the reference that means none.
const (
	User     = "Обмен"
	Password = "пароль/1"
	EmptyRef = "00000000-0000-0000-0000-000000000000"
)

// Object is an object or a row. Its tabular sections are []Object, and an exact number is a json.Number.
type Object map[string]any

// Quirks are the ways in which a server can be set up, or go wrong.
type Quirks struct {
	SignInPage   bool   // a wrong password gets a web page with status 200
	Restricted   string // the set in which row-level rights hide some rows
	HeaviestPage int    // an answer of more objects fails
	BlindFilters bool   // a filter finds nothing, as one with a misspelt field does

	// Intercept sees each request first, and may answer it in the server's place or change the data under it.
	Intercept func(http.ResponseWriter, *http.Request) (answered bool)
}

// Server is a running infobase.
type Server struct {
	URL string // for Sverka, with the account in it

	t       testing.TB
	mu      sync.Mutex
	quirks  Quirks
	objects map[string]map[string]Object // by set and key
	writes  map[string]uint64
}

// Start runs an empty infobase until the test ends. Any request but GET fails the test.
func Start(t testing.TB) *Server {
	t.Helper()
	s := &Server{t: t, objects: map[string]map[string]Object{}, writes: map[string]uint64{}}
	server := httptest.NewServer(s)
	t.Cleanup(server.Close)
	s.URL = "odata+http://" + url.UserPassword(User, Password).String() + "@" + server.Listener.Addr().String() + "/trade"
	return s
}

// Ref makes the n-th GUID.
func Ref(n int) string { return fmt.Sprintf("%08x-3e7a-11f1-927f-%012x", n, n*7919%10007) }

// Behave replaces the quirks.
func (s *Server) Behave(quirks Quirks) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.quirks = quirks
}

// Put writes an object whole. Its DataVersion changes even if nothing else does.
func (s *Server) Put(set string, object Object) {
	s.mu.Lock()
	defer s.mu.Unlock()
	t, _ := typeNamed(set)
	stored := t.filled(object)
	key := t.keyOf(stored)
	if _, versioned := stored["DataVersion"]; versioned {
		s.writes[key]++
		stored["DataVersion"] = base64.StdEncoding.EncodeToString(binary.BigEndian.AppendUint64(nil, s.writes[key]))
	}
	if s.objects[set] == nil {
		s.objects[set] = map[string]Object{}
	}
	s.objects[set][key] = stored
}

// Delete removes an object for good, whatever refers to it.
func (s *Server) Delete(set, ref string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	t, _ := typeNamed(set)
	delete(s.objects[set], t.keyOf(Object{"Ref_Key": ref}))
}

func (t entityType) filled(object Object) Object {
	filled := Object{}
	for _, f := range t.fields {
		if f.edm != "Stream" {
			filled[f.name] = f.blank()
		}
	}
	maps.Copy(filled, object)
	return filled
}

// keyOf sorts GUIDs by their last groups first, as 1C stores them, which is not the order of their text.
func (t entityType) keyOf(object Object) string {
	var key []string
	for _, name := range t.key {
		groups := strings.Split(fmt.Sprint(object[name]), "-")
		slices.Reverse(groups)
		key = append(key, strings.Join(groups, ""))
	}
	return strings.Join(key, "/")
}

// rows lists a set in the order of its key.
func (s *Server) rows(t entityType) []Object {
	var rows []Object
	if t.owner == "" {
		for _, key := range slices.Sorted(maps.Keys(s.objects[t.name])) {
			rows = append(rows, s.objects[t.name][key])
		}
		return rows
	}
	owner, _ := typeNamed(t.owner)
	for _, object := range s.rows(owner) {
		inline, _ := object[t.inline].([]Object)
		for i, line := range inline {
			line = t.filled(line)
			line["LineNumber"] = strconv.Itoa(i + 1)
			for _, name := range owner.key {
				line[name] = object[name]
			}
			rows = append(rows, line)
		}
	}
	return rows
}
