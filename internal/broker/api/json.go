package api

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"math"
	"net/http"
	"reflect"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"sverka/internal/protocol"
)

var (
	// Users' bodies are any JSON and pass untouched, so repeated names and lone surrogates must pass too.
	anyJSON  = json.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	decoding = json.JoinOptions(json.RejectUnknownMembers(true), jsontext.AllowDuplicateNames(true),
		json.WithUnmarshalers(json.UnmarshalFromFunc(readPlainItems)))
	encoding = json.JoinOptions(anyJSON, jsontext.PreserveRawStrings(true), json.Deterministic(true),
		json.WithMarshalers(json.MarshalToFunc(func(enc *jsontext.Encoder, t time.Time) error {
			return enc.WriteToken(jsontext.String(t.UTC().Format(time.RFC3339Nano)))
		})))
)

// maxPlainItems bounds what the quick way allocates for text that nobody has checked yet.
const maxPlainItems = 50_000

// readPlainItems decodes a list of items the quick way, or reads nothing and leaves it to the library.
func readPlainItems(dec *jsontext.Decoder, target *[]protocol.Item) error {
	items, ok := protocol.ParsePlainItems(bytes.TrimPrefix(dec.UnreadBuffer(), []byte(":")), maxPlainItems)
	if !ok {
		return errors.ErrUnsupported
	}
	if _, err := dec.ReadValue(); err != nil {
		return err
	}
	*target = items
	return nil
}

func encode(value any) ([]byte, error) {
	data, err := json.Marshal(value, encoding)
	if err != nil {
		return nil, fmt.Errorf("encode the answer: %w", err)
	}
	return data, nil
}

// decode reads good input in one pass. It looks again only to say what is wrong: 400 for what is not JSON,
// 422 for JSON of the wrong shape.
func decode(data []byte, target any) error {
	err := json.Unmarshal(data, target, decoding)
	if err == nil {
		return nil
	}
	if !utf8.Valid(data) {
		return protocol.NewProblem(http.StatusBadRequest, "the body is not valid UTF-8, from byte %d; convert it before sending", firstInvalid(data))
	}
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](json.Unmarshal(data, new(jsontext.Value), anyJSON)); ok {
		return protocol.NewProblem(http.StatusBadRequest, "the body is not JSON: %s, at byte %d", explainSyntax(syntax.Err), syntax.ByteOffset)
	}
	if surrogate, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		if !withinUsersJSON(surrogate.JSONPointer) {
			return protocol.Invalid("%s holds half of a surrogate pair, which is no character", fieldName(surrogate.JSONPointer))
		}
		reflect.ValueOf(target).Elem().SetZero()
		err = json.Unmarshal(data, target, decoding, anyJSON)
		if err == nil {
			return nil
		}
	}
	return explainShape(err)
}

func firstInvalid(data []byte) (offset int) {
	for {
		r, size := utf8.DecodeRune(data[offset:])
		if r == utf8.RuneError && size <= 1 {
			return offset
		}
		offset += size
	}
}

func explainSyntax(err error) string {
	if strings.Contains(err.Error(), "max depth") { // the library does not export this error
		return "its nesting is deeper than the limit of 10000 levels"
	}
	return clip(err.Error())
}

func withinUsersJSON(pointer jsontext.Pointer) bool {
	for token := range pointer.Tokens() {
		if token == "body" || token == "value" {
			return true
		}
	}
	return false
}

func explainShape(err error) error {
	shape, ok := errors.AsType[*json.SemanticError](err)
	if !ok {
		return protocol.Invalid("the body is not valid: %s", clip(err.Error()))
	}
	// A type that decodes itself reports places within its own value.
	pointer := shape.JSONPointer
	for {
		inner, ok := errors.AsType[*json.SemanticError](shape.Err)
		if !ok {
			break
		}
		shape = inner
		pointer += inner.JSONPointer
	}
	field := fieldName(pointer)
	switch {
	case errors.Is(shape.Err, json.ErrUnknownName):
		return protocol.Invalid("unknown field %s", field)
	case shape.Err == nil, errors.Is(shape.Err, strconv.ErrRange), errors.Is(shape.Err, strconv.ErrSyntax):
		return protocol.Invalid("%s must be %s", field, describe(shape.GoType))
	}
	return protocol.Invalid("%s: %s", field, clip(shape.Err.Error()))
}

// fieldName spells a pointer as the layers' own messages do: reports[3].count.
func fieldName(pointer jsontext.Pointer) string {
	var name strings.Builder
	for token := range pointer.Tokens() {
		if _, err := strconv.ParseUint(token, 10, 31); err == nil {
			name.WriteString("[" + token + "]")
		} else {
			name.WriteString("." + token)
		}
	}
	return cmp.Or(clip(strings.TrimPrefix(name.String(), ".")), "the body")
}

// describe says in the contract's words what a Go type takes.
func describe(t reflect.Type) string {
	switch t.Kind() {
	case reflect.Pointer:
		return describe(t.Elem())
	case reflect.String:
		return "a string"
	case reflect.Bool:
		return "true or false"
	case reflect.Int, reflect.Int8, reflect.Int16, reflect.Int32, reflect.Int64:
		return fmt.Sprintf("a whole number, at most %d", int64(math.MaxInt64)>>(64-t.Bits()))
	case reflect.Float32, reflect.Float64:
		return "a finite number"
	case reflect.Slice:
		if t.Elem().Kind() == reflect.Uint8 {
			return "a base64 string"
		}
		return "a list"
	case reflect.Struct, reflect.Map:
		return "an object"
	}
	return "a " + t.Kind().String()
}

// clip keeps a message short however long the input that it quotes.
func clip(text string) string { return protocol.Clip(text, 200) }
