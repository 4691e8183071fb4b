package onectest

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const (
	root          = "/trade/odata/standard.odata/"
	byteOrderMark = "\ufeff"
	longestQuery  = 2048 // IIS's default
)

var resourcePath = regexp.MustCompile(`^([^/(]+)(?:\(guid'(.+)'\)|(/\$count))?$`)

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
	resource, published := strings.CutPrefix(r.URL.Path, root)
	user, password, _ := r.BasicAuth()
	switch signedIn := user == User && password == Password; {
	case r.Method != http.MethodGet:
		s.t.Errorf("1C was sent %s %s", r.Method, r.URL.Path)
	case !published || len(r.URL.RawQuery) > longestQuery:
		http.NotFound(w, r)
	case !signedIn && quirks.SignInPage:
		fmt.Fprint(w, "<!DOCTYPE html>\n<html><body>Вход в систему</body></html>")
	case !signedIn:
		w.WriteHeader(http.StatusUnauthorized)
	case strings.Contains(r.URL.RawQuery, "+"):
		failure{http.StatusBadRequest, "14", "Ошибка разбора параметра запроса"}.write(w, r)
	case resource == "$metadata":
		fmt.Fprint(w, byteOrderMark+metadata())
	default:
		s.mu.Lock()
		defer s.mu.Unlock()
		if f := s.read(w, resource, r.URL.Query()); f != nil {
			f.write(w, r)
		}
	}
}

func (f failure) write(w http.ResponseWriter, r *http.Request) {
	w.WriteHeader(f.status)
	if r.URL.Query().Get("$format") == "json" {
		fmt.Fprintf(w, `{"odata.error": {"code": %q, "message": {"lang": "ru", "value": %q}}}`, f.code, f.message)
		return
	}
	fmt.Fprintf(w, `<m:error xmlns:m="http://schemas.microsoft.com/ado/2007/08/dataservices/metadata"><m:code>%s</m:code><m:message>%s</m:message></m:error>`, f.code, f.message)
}

func (s *Server) read(w http.ResponseWriter, resource string, query url.Values) *failure {
	path := resourcePath.FindStringSubmatch(resource)
	if path == nil {
		return &failure{http.StatusBadRequest, "14", "Неверный адрес"}
	}
	t, known := typeNamed(path[1])
	if !known {
		return &failure{http.StatusNotFound, "8", "Тип сущности не найден"}
	}
	rows, f := s.visible(t, query)
	switch ref, counts := path[2], path[3] != ""; {
	case f != nil:
		return f
	case counts:
		fmt.Fprint(w, byteOrderMark, len(rows))
	case query.Get("$format") != "json":
		fmt.Fprint(w, `<?xml version="1.0" encoding="UTF-8"?><feed xmlns="http://www.w3.org/2005/Atom"/>`)
	case ref != "":
		at := slices.IndexFunc(rows, func(o Object) bool { return o["Ref_Key"] == ref })
		if at < 0 {
			return &failure{http.StatusNotFound, "9", "Экземпляр сущности не найден"}
		}
		_ = json.NewEncoder(w).Encode(t.selected(rows[at], query.Get("$select"))) // The client may hang up.
	default:
		return s.list(w, t, rows, query)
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
		page[i] = t.selected(o, query.Get("$select"))
	}
	answer["value"] = page
	_ = json.NewEncoder(w).Encode(answer) // The client may hang up.
	return nil
}

func (t entityType) selected(object Object, selection string) Object {
	picked := Object{}
	for name, value := range object {
		if _, isSection := value.([]Object); selection == "" || selection == "**" && !isSection || slices.Contains(strings.Split(selection, ","), name) {
			picked[name] = value
			if link, isRef := strings.CutSuffix(name, "_Key"); isRef && value != EmptyRef && name != "Ref_Key" {
				picked[link+"@navigationLinkUrl"] = fmt.Sprintf("%s(guid'%s')/%s", t.name, object["Ref_Key"], link)
			}
		}
	}
	return picked
}
