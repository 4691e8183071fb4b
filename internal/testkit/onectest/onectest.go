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

// ErrorForm is one of the ways in which 1C sends an error. The zero value is OData's own, in the format that was asked for.
type ErrorForm int

// The other forms. They have no code.
const (
	AsException ErrorForm = iota + 1 // JSON with a chain of descriptions
	AsPage
)

// Loss is what a gateway loses of a call.
type Loss int

// The losses. The client gets a 502 for either.
const (
	LoseRequest Loss = iota + 1
	LoseAnswer
)

// Quirks are the ways in which a server can be set up, or go wrong.
//
// What every 1C is reported to do is no quirk. It ignores unknown fields, takes references that lead nowhere, replaces a
// tabular section whole, and leaves the registers as they are when a posted document is changed.
type Quirks struct {
	SignInPage     bool      // a wrong password gets a web page with status 200
	Restricted     string    // the set in which row-level rights hide some rows
	HeaviestPage   int       // an answer of more objects fails
	BlindFilters   bool      // a filter finds nothing, as one with a misspelt field does
	RefusesFilters bool      // any filter fails with 500
	HidesTypes     bool      // a composite field's type is an UnavailableEntity
	LongestSegment int       // the web server refuses a path with a longer segment; IIS's default is 260
	Errors         ErrorForm // of every error but "no such object"

	LongestText      int    // a longer string is cut
	IgnoredField     string // a write leaves this field as it was
	Defaults         Object // a new object gets these in the fields that it comes without
	IssuesKeys       bool   // a new object gets a Ref_Key of 1C's choosing
	HeedsIfMatch     bool   // a stale DataVersion gets 412, as the guide promises
	NoLoadMode       bool   // a write in load mode is refused
	DropsUnderscores bool   // a proxy drops the load mode's header, as nginx does

	// Handler sees each object before it is written or posted, unless in load mode. It may change it, or return why not.
	Handler func(set string, object Object) (refusal string)

	// Lose is asked of each call.
	Lose func(*http.Request) Loss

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

	writable bool
	log      []string
}

// Start runs an empty infobase until the test ends. Until AllowWrites, any request but GET fails the test.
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

// AllowWrites lets clients write. To delete an object still fails the test.
func (s *Server) AllowWrites() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.writable = true
}

// Writes returns and forgets the writes that clients have made, each as "POST set key", "PATCH …", "DELETE …", "Post …" or "Unpost …".
func (s *Server) Writes() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	log := s.log
	s.log = nil
	return log
}

// Rows returns a set's rows in the order of their keys, without their DataVersion.
func (s *Server) Rows(set string) []Object {
	s.mu.Lock()
	defer s.mu.Unlock()
	t, _ := typeNamed(set)
	rows := s.rows(t)
	for i := range rows {
		rows[i] = maps.Clone(rows[i])
		delete(rows[i], "DataVersion")
	}
	return rows
}

// Get returns an object as Rows does, or nil.
func (s *Server) Get(set, ref string) Object {
	for _, object := range s.Rows(set) {
		if object["Ref_Key"] == ref {
			return object
		}
	}
	return nil
}

// Put writes an object whole. Its DataVersion changes even if nothing else does.
func (s *Server) Put(set string, object Object) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.put(set, object)
}

func (s *Server) put(set string, object Object) Object {
	t, _ := typeNamed(set)
	stored := t.filled(object)
	for _, section := range t.sections() {
		given, _ := object[section.inline].([]Object)
		lines := make([]Object, len(given))
		for i, line := range given {
			lines[i] = section.filled(line)
			lines[i]["LineNumber"] = strconv.Itoa(i + 1)
			for _, name := range t.key {
				lines[i][name] = stored[name]
			}
		}
		stored[section.inline] = lines
	}
	key := t.keyOf(stored)
	if _, versioned := stored["DataVersion"]; versioned {
		s.writes[key]++
		stored["DataVersion"] = base64.StdEncoding.EncodeToString(binary.BigEndian.AppendUint64(nil, s.writes[key]))
	}
	if s.objects[set] == nil {
		s.objects[set] = map[string]Object{}
	}
	s.objects[set][key] = stored
	return stored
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
		rows = append(rows, object[t.inline].([]Object)...)
	}
	return rows
}
