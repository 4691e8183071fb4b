package onectest

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// firstIssued is the number, for Ref, after which 1C's own keys begin.
const firstIssued = 900_000

var guid = regexp.MustCompile(`^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$`)

func refused(message string) *failure { return &failure{http.StatusInternalServerError, "-1", message} }

// write carries out any call but a GET. One that fails changes nothing.
func (s *Server) write(w http.ResponseWriter, r *http.Request, at resource) *failure {
	isRecord := strings.HasPrefix(at.name, "InformationRegister_")
	if !s.writable || !isRecord && (!at.isObject() || r.Method == http.MethodDelete) {
		s.t.Errorf("1C was sent %s %s", r.Method, r.URL.Path)
		return refused("Запись запрещена")
	}
	loads := r.Header.Get("1C_OData-DataLoadMode") == "true" && !s.quirks.DropsUnderscores
	old := s.objects[at.name][at.keyOf(at.row)]
	version := r.Header.Get("If-Match")
	switch {
	case loads && s.quirks.NoLoadMode:
		return &failure{http.StatusBadRequest, "17", "Режим загрузки не поддерживается"}
	case at.row != nil && old == nil:
		return noSuchObject
	case s.quirks.HeedsIfMatch && version != "" && version != old["DataVersion"]:
		return &failure{http.StatusPreconditionFailed, "-1", "Версия данных устарела"}
	case r.Method == http.MethodDelete:
		delete(s.objects[at.name], at.keyOf(old))
		s.note(r.Method, at, old)
		w.WriteHeader(http.StatusNoContent)
		return nil
	case at.suffix == "Post" || at.suffix == "Unpost":
		return s.post(at, old)
	}

	object, f := s.merged(r, at, old)
	if f == nil && !loads {
		f = s.handle(at, object)
	}
	if f != nil {
		return f
	}
	object = s.put(at.name, object)
	s.note(r.Method, at, object)
	if old == nil && at.isObject() {
		w.WriteHeader(http.StatusCreated)
	}
	_ = json.NewEncoder(w).Encode(object) // The client may hang up.
	return nil
}

func (s *Server) note(verb string, at resource, object Object) {
	line := verb + " " + at.name
	for _, name := range at.key {
		line += fmt.Sprint(" ", object[name])
	}
	s.log = append(s.log, line)
}

func (s *Server) handle(at resource, object Object) *failure {
	if s.quirks.Handler == nil {
		return nil
	}
	if reason := s.quirks.Handler(at.name, object); reason != "" {
		return refused(reason)
	}
	return nil
}

func (s *Server) post(at resource, old Object) *failure {
	order := maps.Clone(old)
	order["Posted"] = at.suffix == "Post"
	if order["Posted"] == true && order["DeletionMark"] == true {
		return refused("Помеченный на удаление документ не может быть проведен")
	}
	if f := s.handle(at, order); f != nil {
		return f
	}
	s.move(s.put(at.name, order))
	s.note(at.suffix, at, order)
	return nil
}

// merged returns the object that a POST or a PATCH asks for. Old is nil for a POST.
func (s *Server) merged(r *http.Request, at resource, old Object) (Object, *failure) {
	var body map[string]any
	decoder := json.NewDecoder(r.Body)
	decoder.UseNumber()
	if err := decoder.Decode(&body); err != nil {
		return nil, refused("Непредвиденный символ при чтении JSON")
	}
	object := at.filled(old)
	if old == nil {
		maps.Copy(object, s.quirks.Defaults)
	}
	if f := s.assign(at.entityType, object, body); f != nil {
		return nil, f
	}
	switch {
	case old != nil && at.isObject():
		object["Ref_Key"] = old["Ref_Key"]
	case at.isObject() && (s.quirks.IssuesKeys || object["Ref_Key"] == EmptyRef):
		object["Ref_Key"] = Ref(firstIssued + len(s.writes))
	case old == nil && s.objects[at.name][at.keyOf(object)] != nil:
		return nil, &failure{http.StatusBadRequest, "15", "Запись с такими ключевыми полями существует"}
	}
	if object["Posted"] == true && object["DeletionMark"] == true {
		return nil, refused("Проведенный документ не может быть помечен на удаление")
	}
	return object, nil
}

// assign gives an object those of a body's fields and sections that its type has.
func (s *Server) assign(t entityType, object Object, body map[string]any) *failure {
	for _, f := range t.fields {
		value := body[f.name]
		if value == nil || f.name == s.quirks.IgnoredField || f.name == "DataVersion" {
			continue
		}
		if !f.accepts(value) {
			return &failure{http.StatusBadRequest, "1", fmt.Sprintf("Не удалось разобрать строку '%v' как значение типа Edm.%s!", value, f.edm)}
		}
		if text := []rune(fmt.Sprint(value)); f.edm == "String" && s.quirks.LongestText > 0 && len(text) > s.quirks.LongestText {
			value = string(text[:s.quirks.LongestText])
		}
		object[f.name] = value
	}
	for _, section := range t.sections() {
		given, sent := body[section.inline].([]any)
		if !sent || section.inline == s.quirks.IgnoredField {
			continue
		}
		lines := make([]Object, len(given))
		for i := range given {
			line, _ := given[i].(map[string]any)
			if line["LineNumber"] == nil {
				return refused("Произошла внутренняя ошибка OData сервиса")
			}
			if fmt.Sprint(line["LineNumber"]) != strconv.Itoa(i+1) {
				return &failure{http.StatusBadRequest, "1", "Неверный номер строки"}
			}
			lines[i] = Object{}
			if f := s.assign(section, lines[i], line); f != nil {
				return f
			}
		}
		object[section.inline] = lines
	}
	return nil
}

func (f field) accepts(value any) bool {
	text, isText := value.(string)
	switch f.edm {
	case "Guid":
		return guid.MatchString(text)
	case "Boolean":
		return value == true || value == false
	case "Double":
		_, isNumber := value.(json.Number)
		return isNumber
	case "DateTime":
		_, err := time.Parse("2006-01-02T15:04:05", text)
		return err == nil
	}
	return isText || f.name == "Основание"
}
