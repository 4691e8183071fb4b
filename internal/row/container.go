package row

import "strings"

// maxDimensions is PostgreSQL's limit for an array.
const maxDimensions = 6

// containerWriter rewrites the literal of an array, range or record with each element in its canonical text.
type containerWriter struct {
	rest     string
	out      []byte
	unquoted []byte
	text     []byte
	element  Builder
}

func (b *Builder) parseContainer(as Type, text string) bool {
	if b.container == nil {
		b.container = new(containerWriter)
	}
	if as.Kind == Array && len(as.Of) == 1 {
		if literal, isJSON := ArrayFromJSON(as.Of[0], text); isJSON { // as a text column often holds an array
			text = literal
		}
	}
	w := b.container
	w.rest = text
	w.out = w.out[:0]
	ok := w.literal(as) && w.rest == ""
	w.rest = ""
	if ok {
		b.Text(w.out)
	}
	return ok
}

func (w *containerWriter) literal(as Type) bool {
	switch {
	case as.Kind == Record:
		return w.record(as.Of)
	case len(as.Of) != 1:
		return false
	case as.Kind == Array:
		return w.bounds() && w.array(as.Of[0], 1)
	case w.pass("{"):
		return w.list(func() bool { return w.span(as.Of[0]) })
	default:
		return w.span(as.Of[0]) // "empty" fails here, and is its own canonical text
	}
}

// pass copies the next byte, if it is one of these.
func (w *containerWriter) pass(oneOf string) bool {
	if w.rest == "" || strings.IndexByte(oneOf, w.rest[0]) < 0 {
		return false
	}
	w.out = append(w.out, w.rest[0])
	w.rest = w.rest[1:]
	return true
}

// list reads items and commas up to a closing brace.
func (w *containerWriter) list(item func() bool) bool {
	if w.pass("}") {
		return true
	}
	for item() {
		if !w.pass(",") {
			return w.pass("}")
		}
	}
	return false
}

// bounds copies the "[0:2]=" of an array that does not start at 1.
func (w *containerWriter) bounds() bool {
	if !w.pass("[") {
		return true
	}
	for w.pass("[]:-0123456789") {
		if w.pass("=") {
			return true
		}
	}
	return false
}

func (w *containerWriter) array(of Type, dimension int) bool {
	return dimension <= maxDimensions && w.pass("{") && w.list(func() bool {
		if strings.HasPrefix(w.rest, "{") {
			return w.array(of, dimension+1)
		}
		if w.skipNull() {
			w.out = append(w.out, "NULL"...)
			return true
		}
		return w.item(of, ",}")
	})
}

// skipNull drops an array's NULL, if one comes next.
func (w *containerWriter) skipNull() bool {
	isNull := len(w.rest) > 4 && strings.EqualFold(w.rest[:4], "NULL") && (w.rest[4] == ',' || w.rest[4] == '}')
	if isNull {
		w.rest = w.rest[4:]
	}
	return isNull
}

func (w *containerWriter) span(of Type) bool {
	return w.pass("[(") && w.optional(of, ",") && w.pass(",") && w.optional(of, "])") && w.pass("])")
}

func (w *containerWriter) record(fields []Type) bool {
	if !w.pass("(") {
		return false
	}
	for i, field := range fields {
		if i > 0 && !w.pass(",") || !w.optional(field, ",)") {
			return false
		}
	}
	return w.pass(")")
}

// optional reads a record's field or a range's bound, where nothing at all stands for NULL.
func (w *containerWriter) optional(of Type, ends string) bool {
	return w.rest != "" && strings.IndexByte(ends, w.rest[0]) >= 0 || w.item(of, ends)
}

// item rewrites one element, which is quoted or runs up to one of ends.
func (w *containerWriter) item(of Type, ends string) bool {
	text, ok := w.read(ends)
	if !ok {
		return false
	}
	w.element.Reset()
	w.element.Value(of, Value{Text: text})
	w.text = AppendFieldText(w.text[:0], w.element.Bytes())
	w.out = AppendElement(w.out, borrow(w.text))
	return true
}

func (w *containerWriter) read(ends string) (string, bool) {
	if !strings.HasPrefix(w.rest, `"`) {
		end := strings.IndexAny(w.rest, ends)
		if end <= 0 {
			return "", false
		}
		text := w.rest[:end]
		w.rest = w.rest[end:]
		return text, !strings.ContainsAny(text, mustQuote)
	}
	w.unquoted = w.unquoted[:0]
	for i := 1; i+1 < len(w.rest); i++ {
		switch c := w.rest[i]; {
		case c == '\\', c == '"' && w.rest[i+1] == '"':
			i++
		case c == '"':
			w.rest = w.rest[i+1:]
			return borrow(w.unquoted), true
		}
		w.unquoted = append(w.unquoted, w.rest[i])
	}
	return "", false
}

// mustQuote are the bytes that PostgreSQL leaves bare in no container.
const mustQuote = "\"\\ \t\n\r\v\f"

// AppendElement appends text as an element of PostgreSQL's literal of an array, range or record.
func AppendElement(dst []byte, text string) []byte {
	if text != "" && !strings.ContainsAny(text, mustQuote+",;{}()[]") && !strings.EqualFold(text, "NULL") {
		return append(dst, text...)
	}
	dst = append(dst, '"')
	for i := range len(text) {
		if text[i] == '"' || text[i] == '\\' {
			dst = append(dst, '\\')
		}
		dst = append(dst, text[i])
	}
	return append(dst, '"')
}
