package onectest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"html"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

const (
	root          = "/trade/odata/standard.odata/"
	byteOrderMark = "\ufeff"
	longestQuery  = 2048 // IIS's default
)

var (
	resourcePath = regexp.MustCompile(`^([^/(]+)(?:\((.+)\))?(?:/([^/]+))?$`)
	keyPart      = regexp.MustCompile(`(?:([^=,']+)=)?(?:guid|datetime)?'((?:[^']|'')*)'`)
)

// resource is a parsed path: a set, perhaps the key of one of its rows, and perhaps $count or an action.
type resource struct {
	entityType

	row    Object // the key's fields
	suffix string
}

func parseResource(escaped string) (resource, *failure) {
	m := resourcePath.FindStringSubmatch(escaped)
	if m == nil || strings.Contains(m[2], "/") {
		return resource{}, &failure{http.StatusBadRequest, "14", "Неверный адрес"}
	}
	for i := range m {
		m[i], _ = url.PathUnescape(m[i]) // The web server has checked it.
	}
	t, known := typeNamed(m[1])
	if !known {
		return resource{}, &failure{http.StatusNotFound, "8", "Тип сущности не найден"}
	}
	at := resource{entityType: t, suffix: m[3]}
	for _, part := range keyPart.FindAllStringSubmatch(m[2], -1) {
		if at.row == nil {
			at.row = Object{}
		}
		at.row[cmp.Or(part[1], "Ref_Key")] = strings.ReplaceAll(part[2], "''", "'")
	}
	return at, nil
}

var noSuchObject = &failure{http.StatusNotFound, "9", "Экземпляр сущности не найден"}

// failure is one of 1C's errors.
type failure struct {
	status        int
	code, message string
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	quirks := s.quirks
	s.mu.Unlock()
	if quirks.Intercept != nil && quirks.Intercept(w, r) {
		return
	}
	var loss Loss
	if quirks.Lose != nil {
		loss = quirks.Lose(r)
	}
	switch loss {
	case LoseAnswer:
		s.serve(httptest.NewRecorder(), r, quirks)
		w.WriteHeader(http.StatusBadGateway)
	case LoseRequest:
		w.WriteHeader(http.StatusBadGateway)
	default:
		s.serve(w, r, quirks)
	}
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request, quirks Quirks) {
	path, published := strings.CutPrefix(r.URL.EscapedPath(), root)
	user, password, _ := r.BasicAuth()
	signedIn := user == User && password == Password
	isTooLong := func(segment string) bool { return utf8.RuneCountInString(segment) > quirks.LongestSegment }
	switch {
	case quirks.LongestSegment > 0 && slices.ContainsFunc(strings.Split(r.URL.Path, "/"), isTooLong):
		w.WriteHeader(http.StatusBadRequest)
		fmt.Fprint(w, "<HTML><HEAD><TITLE>Bad Request</TITLE></HEAD><BODY><h2>Bad Request - Invalid URL</h2></BODY></HTML>")
	case !published || len(r.URL.RawQuery) > longestQuery:
		http.NotFound(w, r)
	case !signedIn && quirks.SignInPage:
		fmt.Fprint(w, "<!DOCTYPE html>\n<html><body>Вход в систему</body></html>")
	case !signedIn:
		w.WriteHeader(http.StatusUnauthorized)
	case strings.Contains(r.URL.RawQuery, "+"):
		failure{http.StatusBadRequest, "14", "Ошибка разбора параметра запроса"}.write(w, r, quirks.Errors)
	case path == "$metadata":
		fmt.Fprint(w, byteOrderMark+metadata())
	default:
		if f := s.answer(w, r, path); f != nil {
			f.write(w, r, quirks.Errors)
		}
	}
}

func (s *Server) answer(w http.ResponseWriter, r *http.Request, path string) *failure {
	s.mu.Lock()
	defer s.mu.Unlock()
	at, f := parseResource(path)
	switch {
	case f != nil:
		return f
	case r.Method == http.MethodGet:
		return s.read(w, at, r.URL.Query())
	}
	return s.write(w, r, at)
}

func (f failure) write(w http.ResponseWriter, r *http.Request, form ErrorForm) {
	w.WriteHeader(f.status)
	if f.code == noSuchObject.code {
		form = 0
	}
	switch {
	case form == AsException:
		fmt.Fprintf(w, `{"exception": {"descr": "Ошибка при выполнении запроса", "inner": {"descr": %q, "data": "AAAAAAAA"}}}`, f.message)
	case form == AsPage:
		fmt.Fprintf(w, "<!DOCTYPE HTML>\n<html><head><title>1C:Enterprise 8 application error</title></head><body>"+
			"<h2>1C:Enterprise 8 application error:</h2>Ошибка<br><b>by reason: </b><br>%s</body></html>", html.EscapeString(f.message))
	case r.URL.Query().Get("$format") == "json":
		fmt.Fprintf(w, `{"odata.error": {"code": %q, "message": {"lang": "ru", "value": %q}}}`, f.code, f.message)
	default:
		fmt.Fprintf(w, `<m:error xmlns:m="http://schemas.microsoft.com/ado/2007/08/dataservices/metadata"><m:code>%s</m:code><m:message>%s</m:message></m:error>`,
			f.code, html.EscapeString(f.message))
	}
}

func (s *Server) read(w http.ResponseWriter, at resource, query url.Values) *failure {
	rows, f := s.visible(at.entityType, query)
	switch {
	case f != nil:
		return f
	case at.suffix == "$count":
		fmt.Fprint(w, byteOrderMark, len(rows))
	case at.suffix == "RecordsWithExtDimensions" && !query.Has("$skip"):
		postings, _ := typeNamed(Postings)
		_ = json.NewEncoder(w).Encode(Object{"value": s.rows(postings)}) // The client may hang up.
	case at.suffix != "":
		return &failure{http.StatusBadRequest, "14", "Неверный адрес или параметр"}
	case query.Get("$format") != "json":
		fmt.Fprint(w, `<?xml version="1.0" encoding="UTF-8"?><feed xmlns="http://www.w3.org/2005/Atom"/>`)
	case at.row != nil:
		i := slices.IndexFunc(rows, func(o Object) bool { return at.keyOf(o) == at.keyOf(at.row) })
		if i < 0 {
			return noSuchObject
		}
		_ = json.NewEncoder(w).Encode(s.selected(at.entityType, rows[i], query.Get("$select"))) // The client may hang up.
	default:
		return s.list(w, at.entityType, rows, query)
	}
	return nil
}

func (s *Server) visible(t entityType, query url.Values) ([]Object, *failure) {
	rows := s.rows(t)
	if s.quirks.Restricted == t.name {
		if query.Get("allowedOnly") != "true" {
			return nil, &failure{http.StatusUnauthorized, "20", "Нарушение прав доступа"}
		}
		rows = rows[:len(rows)/2]
	}
	if filter := query.Get("$filter"); filter != "" {
		if s.quirks.RefusesFilters {
			return nil, &failure{http.StatusInternalServerError, "-1", "Операция не разрешена в предложении ГДЕ"}
		}
		if s.quirks.BlindFilters {
			return nil, nil
		}
		return filtered(rows, filter)
	}
	return rows, nil
}

func (s *Server) list(w http.ResponseWriter, t entityType, rows []Object, query url.Values) *failure {
	if !query.Has("$orderby") {
		rand.Shuffle(len(rows), func(i, j int) { rows[i], rows[j] = rows[j], rows[i] })
	}
	answer := Object{"odata.metadata": root + "$metadata#" + t.name}
	if query.Has("$inlinecount") {
		answer["odata.count"] = strconv.Itoa(len(rows))
	} else {
		skip, _ := strconv.Atoi(query.Get("$skip"))
		rows = rows[min(skip, len(rows)):]
		if top, err := strconv.Atoi(query.Get("$top")); err == nil {
			rows = rows[:min(top, len(rows))]
		}
	}
	if s.quirks.HeaviestPage > 0 && len(rows) > s.quirks.HeaviestPage {
		return &failure{http.StatusInternalServerError, "-1", "Недостаточно памяти"}
	}
	page := make([]Object, len(rows))
	for i, o := range rows {
		page[i] = s.selected(t, o, query.Get("$select"))
	}
	answer["value"] = page
	_ = json.NewEncoder(w).Encode(answer) // The client may hang up.
	return nil
}

func (s *Server) selected(t entityType, object Object, selection string) Object {
	picked := Object{}
	for name, value := range object {
		if strings.HasPrefix(name, "ExtDimension") {
			continue // only RecordsWithExtDimensions has the subconto
		}
		if _, isSection := value.([]Object); selection == "" || selection == "**" && !isSection || slices.Contains(strings.Split(selection, ","), name) {
			picked[name] = value
			if s.quirks.HidesTypes && value == "StandardODATA."+Orders {
				picked[name] = "UnavailableEntities.UnavailableEntity_" + Ref(0)
			}
			if link, isRef := strings.CutSuffix(name, "_Key"); isRef && value != EmptyRef && name != "Ref_Key" {
				picked[link+"@navigationLinkUrl"] = fmt.Sprintf("%s(guid'%s')/%s", t.name, object["Ref_Key"], link)
			}
		}
	}
	return picked
}
