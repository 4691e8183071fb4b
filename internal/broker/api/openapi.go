package api

import (
	"fmt"
	"reflect"
	"strings"
	"sync"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/casing"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"
	"github.com/labstack/echo/v4"

	"sverka/internal/broker"
	"sverka/internal/protocol"
	"sverka/internal/version"
)

const overview = `The broker is one-step: each call stands alone, is one transaction, and is durable when it answers.
Bodies are JSON whatever their Content-Type, may be gzip-encoded, and hold at most 64 MiB unpacked.
An unknown field or query parameter is refused by name. A JSON number given for a uid, version or key stands for its digits.
Errors are RFC 9457 problems, and change nothing.`

// lazyDocument builds the OpenAPI document when it is first asked for, so that starting a broker costs nothing.
func lazyDocument(s *broker.Services) func() ([]byte, error) {
	return sync.OnceValues(func() ([]byte, error) { return jsonv1.Marshal(document(s)) })
}

func document(s *broker.Services) *huma.OpenAPI {
	schemas := newSchemas()
	doc := &huma.OpenAPI{
		OpenAPI: "3.1.0",
		Info:    &huma.Info{Title: "Sverka", Version: version.String(), Description: overview},
		Components: &huma.Components{Schemas: schemas, SecuritySchemes: map[string]*huma.SecurityScheme{
			"bearer": {Type: "http", Scheme: "bearer"},
			"basic":  {Type: "http", Scheme: "basic", Description: "Any user name, with the token as the password."},
		}},
	}
	for _, section := range sections() {
		doc.Tags = append(doc.Tags, &huma.Tag{Name: section.name})
		for _, r := range section.routes(s) {
			doc.AddOperation(r.operation(schemas, section.name))
		}
	}
	allowNullObjects(schemas)
	return doc
}

func (r route) operation(schemas huma.Registry, tag string) *huma.Operation {
	id := casing.Kebab(r.method + " " + strings.NewReplacer("{", "by-", "}", "").Replace(r.path))
	op := &huma.Operation{
		OperationID: id, Method: r.method, Path: r.path, Summary: r.summary, Tags: []string{tag},
		Responses: r.responses(schemas, id),
	}
	if r.roles != nil {
		op.Security = []map[string][]string{{"bearer": {}}, {"basic": {}}}
		op.Description = fmt.Sprintf("Roles: %s.", r.roles)
	}
	for _, p := range r.parameters() {
		schema := huma.SchemaFromField(schemas, p.field, id)
		schema.Nullable = false
		op.Parameters = append(op.Parameters, &huma.Param{
			Name: p.name, In: p.in, Required: p.in == inPath, Description: schema.Description, Schema: schema,
		})
	}
	if r.body != reflect.TypeFor[none]() {
		body := media(schemas, r.body, id+"-request", false)
		if r.example != "" {
			body.Example = jsontext.Value(r.example)
		}
		op.RequestBody = &huma.RequestBody{Required: true, Content: map[string]*huma.MediaType{echo.MIMEApplicationJSON: body}}
	}
	return op
}

func (r route) responses(schemas huma.Registry, id string) map[string]*huma.Response {
	respond := func(description, contentType string, content *huma.MediaType) *huma.Response {
		return &huma.Response{Description: description, Content: map[string]*huma.MediaType{contentType: content}}
	}
	responses := map[string]*huma.Response{
		"default": respond("A refusal or a failure.", problemJSON, media(schemas, reflect.TypeFor[protocol.Problem](), id, true)),
	}
	switch r.answer {
	case reflect.TypeFor[none]():
		responses["204"] = &huma.Response{Description: "Done."}
	case reflect.TypeFor[plainText]():
		responses["200"] = respond("Done.", echo.MIMETextPlain, &huma.MediaType{Schema: &huma.Schema{Type: huma.TypeString}, Example: r.example})
	default:
		responses["200"] = respond("Done.", echo.MIMEApplicationJSON, media(schemas, r.answer, id+"-answer", true))
		if r.answer.Kind() == reflect.Pointer {
			responses["204"] = &huma.Response{Description: "There is nothing to give."}
		}
	}
	return responses
}

func (r roles) String() string {
	var names []string
	for _, role := range r {
		if role != protocol.RoleAdmin {
			names = append(names, string(role))
		}
	}
	return strings.Join(append(names, string(protocol.RoleAdmin)), ", ")
}
