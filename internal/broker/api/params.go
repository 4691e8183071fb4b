package api

import (
	"fmt"
	"maps"
	"math"
	"net/http"
	"net/url"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/labstack/echo/v4"

	"sverka/internal/protocol"
)

// Where a parameter travels. Each is also the tag that declares it.
const (
	inPath   = "path"
	inQuery  = "query"
	inHeader = "header"
)

// parameter is a field of an [input] that the address or a header fills.
type parameter struct {
	name, in string
	field    reflect.StructField
	index    []int
}

func (r route) parameters() []parameter {
	const (
		paramsField = 0
		linkField   = 1
	)
	found := r.parametersOf(r.params, paramsField)
	if namesLink(r.body) && !namesLink(r.params) {
		found = append(found, r.parametersOf(reflect.TypeFor[protocol.LinkKey](), linkField)...)
	}
	return found
}

// parametersOf takes a query field from the path when the path names it, so that one type serves both.
func (r route) parametersOf(t reflect.Type, inputField int) []parameter {
	var found []parameter
	for _, field := range reflect.VisibleFields(t) {
		for _, in := range []string{inPath, inQuery, inHeader} {
			name, _, _ := strings.Cut(field.Tag.Get(in), ",")
			if name == "" {
				continue
			}
			if strings.Contains(r.path, "{"+name+"}") {
				in = inPath
			}
			found = append(found, parameter{name: name, in: in, field: field, index: append([]int{inputField}, field.Index...)})
			break
		}
	}
	return found
}

// bind fills target's parameters from the request, and refuses a query that holds any other.
func bind(e echo.Context, parameters []parameter, target reflect.Value) error {
	request := e.Request()
	query, err := url.ParseQuery(request.URL.RawQuery)
	if err != nil {
		return protocol.NewProblem(http.StatusBadRequest, "the query is not valid: %s", clip(err.Error()))
	}
	for _, p := range parameters {
		var values []string
		switch p.in {
		case inPath:
			values = []string{pathValue(e, p.name)}
		case inHeader:
			values = request.Header.Values(p.name)
		default:
			values = query[p.name]
			delete(query, p.name)
		}
		if err := p.set(target.FieldByIndex(p.index), values); err != nil {
			return err
		}
	}
	if len(query) > 0 {
		return protocol.Invalid("unknown query parameter %q; %s", clip(slices.Min(slices.Collect(maps.Keys(query)))), listQueryNames(parameters))
	}
	return nil
}

func listQueryNames(parameters []parameter) string {
	var names []string
	for _, p := range parameters {
		if p.in == inQuery {
			names = append(names, p.name)
		}
	}
	if names == nil {
		return "this route takes none"
	}
	return "this route takes " + strings.Join(names, ", ")
}

// pathValue undoes percent-encoding exactly once: Echo routes on the raw path when there is one.
func pathValue(e echo.Context, name string) string {
	value := e.Param(name)
	if e.Request().URL.RawPath == "" {
		return value
	}
	plain, _ := url.PathUnescape(value) // the server has already parsed the whole path
	return plain
}

// set takes an empty value for an absent one, as a form or a template leaves it.
func (p parameter) set(field reflect.Value, values []string) error {
	if len(values) > 1 && field.Kind() != reflect.Slice {
		return protocol.Invalid("%s is given %d times; it takes one value", p.name, len(values))
	}
	for _, text := range values {
		if text == "" {
			continue
		}
		target := field
		switch field.Kind() {
		case reflect.Slice:
			field.Set(reflect.Append(field, reflect.Zero(field.Type().Elem())))
			target = field.Index(field.Len() - 1)
		case reflect.Pointer:
			field.Set(reflect.New(field.Type().Elem()))
			target = field.Elem()
		}
		if err := p.parse(target, text); err != nil {
			return err
		}
	}
	return nil
}

func (p parameter) parse(target reflect.Value, text string) error {
	wrong := func() error { return protocol.Invalid("%s must be %s", p.name, describe(target.Type())) }
	switch {
	case target.Kind() == reflect.String:
		if enum := p.field.Tag.Get("enum"); enum != "" && !slices.Contains(strings.Split(enum, ","), text) {
			return protocol.Invalid("%s must be one of %s", p.name, strings.ReplaceAll(enum, ",", ", "))
		}
		target.SetString(text)
		return protocol.CheckText(p.name, text)
	case target.Kind() == reflect.Bool:
		value, err := strconv.ParseBool(text)
		if err != nil {
			return wrong()
		}
		target.SetBool(value)
		return nil
	case target.CanInt():
		value, err := strconv.ParseInt(text, 10, target.Type().Bits())
		if err != nil {
			return wrong()
		}
		target.SetInt(value)
		return p.checkBounds(float64(value))
	case target.CanFloat():
		value, err := strconv.ParseFloat(text, 64)
		if err != nil || math.IsNaN(value) || math.IsInf(value, 0) {
			return wrong()
		}
		target.SetFloat(value)
		return p.checkBounds(value)
	}
	return fmt.Errorf("parameter %s has the unsupported type %s", p.name, target.Type())
}

func (p parameter) checkBounds(value float64) error {
	if least, err := strconv.ParseFloat(p.field.Tag.Get("minimum"), 64); err == nil && value < least {
		return protocol.Invalid("%s must be at least %s", p.name, p.field.Tag.Get("minimum"))
	}
	if most, err := strconv.ParseFloat(p.field.Tag.Get("maximum"), 64); err == nil && value > most {
		return protocol.Invalid("%s must be at most %s", p.name, p.field.Tag.Get("maximum"))
	}
	return nil
}
