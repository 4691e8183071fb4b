package api

import (
	"reflect"
	"slices"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/casing"
	"github.com/go-json-experiment/json/jsontext"

	"sverka/internal/protocol"
)

const schemaPrefix = "#/components/schemas/"

// newSchemas knows the types that take more than one shape, which reflection cannot see.
func newSchemas() huma.Registry {
	schemas := huma.NewMapRegistry(schemaPrefix, huma.DefaultSchemaNamer)
	schemas.RegisterTypeAlias(reflect.TypeFor[protocol.Roles](), reflect.TypeFor[roleShapes]())
	schemas.RegisterTypeAlias(reflect.TypeFor[protocol.ReportError](), reflect.TypeFor[reportErrorShapes]())
	schemas.RegisterTypeAlias(reflect.TypeFor[jsontext.Value](), reflect.TypeFor[any]())
	return schemas
}

type (
	roleShapes        struct{}
	reportErrorShapes struct{}
	reportErrorObject protocol.ReportError
)

func (roleShapes) Schema(huma.Registry) *huma.Schema {
	role := &huma.Schema{Type: huma.TypeString}
	for _, name := range protocol.AllRoles() {
		role.Enum = append(role.Enum, string(name))
	}
	return &huma.Schema{AnyOf: []*huma.Schema{{Type: huma.TypeArray, Items: role}, role}}
}

func (reportErrorShapes) Schema(schemas huma.Registry) *huma.Schema {
	object := schemas.Schema(reflect.TypeFor[reportErrorObject](), true, "")
	return &huma.Schema{AnyOf: []*huma.Schema{{Type: huma.TypeString}, object}}
}

// allowNullObjects says that a pointer to a struct may be null, which huma says only of pointers to plain values.
func allowNullObjects(schemas huma.Registry) {
	for name, schema := range schemas.Map() {
		for _, field := range reflect.VisibleFields(schemas.TypeFromRef(schemaPrefix + name)) {
			key, _, _ := strings.Cut(field.Tag.Get("json"), ",")
			if property := schema.Properties[key]; property != nil && property.Type == "" && field.Type.Kind() == reflect.Pointer {
				schema.Properties[key] = &huma.Schema{Description: property.Description, AnyOf: []*huma.Schema{property, {Type: "null"}}}
			}
		}
	}
}

func media(schemas huma.Registry, t reflect.Type, hint string, whole bool) *huma.MediaType {
	schema := schemas.Schema(t, true, casing.Camel(hint))
	return &huma.MediaType{Schema: schema, Example: example(schemas, schema, whole)}
}

// example builds a value from the fields' tags. Unless whole, it leaves out the optional fields that have no example.
func example(schemas huma.Registry, s *huma.Schema, whole bool) any {
	switch {
	case len(s.Examples) > 0:
		return s.Examples[0]
	case s.Ref != "":
		return example(schemas, schemas.SchemaFromRef(s.Ref), whole)
	case len(s.AnyOf) > 0:
		return example(schemas, s.AnyOf[0], whole)
	case len(s.Enum) > 0:
		return s.Enum[0]
	case s.Format == "date-time":
		return "2026-09-15T10:00:00Z"
	}
	switch s.Type {
	case huma.TypeString:
		return "text"
	case huma.TypeInteger, huma.TypeNumber:
		return 1
	case huma.TypeBoolean:
		return true
	case huma.TypeArray:
		return []any{example(schemas, s.Items, whole)}
	}
	object := map[string]any{}
	for name, property := range s.Properties {
		if whole || len(property.Examples) > 0 || slices.Contains(s.Required, name) {
			object[name] = example(schemas, property, whole)
		}
	}
	return object
}
