package odata

import (
	"encoding/base64"
	"encoding/hex"
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/shopspring/decimal"

	"sverka/internal/connector"
	"sverka/internal/row"
)

const (
	dateLayout = "2006-01-02T15:04:05"

	// maxExponent keeps a number short when it is spelt out. 1C holds 38 digits.
	maxExponent = 400

	unavailablePrefix = "UnavailableEntities."
)

func quote(text string) jsontext.Value {
	quoted, _ := jsontext.AppendQuote(nil, text) // Callers have checked that it is UTF-8.
	return quoted
}

func boolean(set bool) jsontext.Value { return jsontext.Value(strconv.FormatBool(set)) }

// fields spells some columns of a row. It adds the other half of each pair of fields, since 1C reads them together.
// Stored is the row as 1C has it, or nil for a new one. 1C gives a default to a field that a new object comes without, so
// NULLs go as empty values, except in a catalog with folders: there a NULL may be a field that only folders, or items, have.
func (s *entitySet) fields(view *connector.View, values []row.Value, columns []int, stored object) (object, error) {
	names := make([]string, 0, len(columns))
	for _, i := range columns {
		names = append(names, view.Columns[i].Name)
		if partner := s.partner(view.Columns[i].Name); partner != "" {
			names = append(names, partner)
		}
	}
	fields := object{}
	for _, name := range names {
		i := view.ColumnIndex(name)
		switch {
		case i < 0 && stored != nil:
			fields[name] = stored[name]
		case i < 0, values[i].Null && stored == nil && s.types[isFolder] != "" && s.partner(name) == "":
		default:
			var err error
			fields[name], err = s.encode(view, i, values[i])
			if err != nil {
				return nil, refuse(connector.Refused, "%s: %v", name, err)
			}
		}
	}
	for name := range fields {
		if s.isComposite(name) {
			i := view.ColumnIndex(name)
			fields[name] = retype(fields, name, i >= 0 && values[i].Null)
		}
	}
	return fields, nil
}

// partner returns the field that says of what type a field is, or the reverse, or "".
func (s *entitySet) partner(field string) string {
	typed, isType := strings.CutSuffix(field, typeSuffix)
	storage, isData := strings.CutSuffix(field, dataSuffix)
	switch {
	case s.isComposite(field):
		return field + typeSuffix
	case isType && s.isComposite(typed):
		return typed
	case isType && s.types[typed+dataSuffix] != "":
		return typed + dataSuffix
	case isData && s.types[storage+typeSuffix] != "":
		return storage + typeSuffix
	}
	return ""
}

// retype returns a composite field's value, which Sverka knows as text, in the form of the type that it names.
func retype(fields object, name string, isNull bool) jsontext.Value {
	valueType := fields.text(name + typeSuffix)
	isPrimitive := strings.HasPrefix(valueType, "Edm.")
	bare := jsontext.Value(fields.text(name))
	switch {
	case isNull && !isPrimitive && valueType != undefinedType && valueType != "":
		return quote(emptyRef)
	case isPrimitive && valueType != edmString && valueType != edmInt64 && bare.IsValid() && strings.ContainsRune("0tf", rune(bare.Kind())):
		return bare
	}
	return fields[name]
}

// blank is what 1C holds in a field that was never filled: it has no NULL.
func (s *entitySet) blank(column connector.Column) jsontext.Value {
	switch kind := column.Type.Kind; {
	case kind == row.UUID:
		return quote(emptyRef)
	case kind == row.Bool:
		return boolean(false)
	case kind == row.Number:
		return jsontext.Value("0")
	case kind == row.Timestamp:
		return quote(emptyDate)
	case kind == row.JSON:
		return jsontext.Value("null")
	case strings.HasSuffix(column.Name, typeSuffix) && s.isComposite(s.partner(column.Name)):
		return quote(undefinedType)
	}
	return quote("")
}

// encode spells a value for column i. 1C would answer 200 to some that it cannot hold, so those are refused here.
func (s *entitySet) encode(view *connector.View, i int, value row.Value) (jsontext.Value, error) {
	column := &view.Columns[i]
	if value.Null {
		return s.blank(column.Column), nil
	}
	canonical := row.Canonical(column.As, value)
	switch column.Type.Kind {
	case row.UUID:
		guid := row.Canonical(column.Type, canonical).Text
		if !isGUID(guid) {
			return nil, errors.New("the value is not a GUID")
		}
		return quote(guid), nil
	case row.Bool:
		text := row.Canonical(column.Type, canonical).Text
		if text != "true" && text != "false" {
			return nil, errors.New("the value is not a boolean")
		}
		return jsontext.Value(text), nil
	case row.Number:
		if column.As.Kind == row.Bool {
			canonical.Text = strings.NewReplacer("true", "1", "false", "0").Replace(canonical.Text)
		}
		return encodeNumber(canonical.Text, column.Native)
	case row.Timestamp:
		return encodeDate(view, i, canonical)
	case row.Bytes:
		digits, isHex := strings.CutPrefix(row.Canonical(column.Type, value).Text, `\x`)
		data, err := hex.DecodeString(digits)
		if err != nil || !isHex {
			return nil, errors.New("the value is not binary")
		}
		return quote(base64.StdEncoding.EncodeToString(data)), nil
	case row.JSON:
		if !jsontext.Value(value.Text).IsValid() {
			return nil, errors.New("the value is not JSON")
		}
		return jsontext.Value(value.Text), nil
	default:
		return encodeText(value.Text)
	}
}

func encodeNumber(text, edmType string) (jsontext.Value, error) {
	number, err := decimal.NewFromString(text)
	if err != nil || max(number.Exponent(), -number.Exponent()) > maxExponent {
		return nil, errors.New("the value is not a number that 1C can hold")
	}
	if edmType == edmInt64 {
		return quote(number.String()), nil
	}
	return jsontext.Value(number.String()), nil
}

func encodeDate(view *connector.View, i int, value row.Value) (jsontext.Value, error) {
	for _, layout := range []string{time.DateTime, time.DateTime + "-07", time.DateOnly} {
		moment, err := time.Parse(layout, value.Text)
		if err != nil {
			continue
		}
		if moment.Nanosecond() != 0 && !view.Equal(i, row.Value{Text: moment.Format(layout)}, value) {
			return nil, errors.New("1C keeps whole seconds; give the column a tolerance of 1s in --config")
		}
		return quote(moment.Format(dateLayout)), nil
	}
	return nil, errors.New("the value is not a date that 1C can hold")
}

func encodeText(text string) (jsontext.Value, error) {
	if !utf8.ValidString(text) {
		return nil, errors.New("the text is not UTF-8")
	}
	if strings.ContainsFunc(text, func(r rune) bool { return r < ' ' && !strings.ContainsRune("\t\n\r", r) }) {
		return nil, errors.New("the text has a control character, which would stop every exchange that sends the object as XML")
	}
	return quote(text), nil
}

// marshal puts annotations first, as 1C's guide has a section's type before its lines.
func (o object) marshal() []byte {
	var annotations, members []string
	for _, name := range slices.Sorted(maps.Keys(o)) {
		member := string(quote(name)) + ":" + string(o[name])
		if strings.Contains(name, "@") {
			annotations = append(annotations, member)
		} else {
			members = append(members, member)
		}
	}
	return []byte("{" + strings.Join(append(annotations, members...), ",") + "}")
}
