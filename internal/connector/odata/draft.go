package odata

import (
	"bytes"
	"context"
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"sverka/internal/connector"
)

// draft is what a unit's changes still have to do.
type draft struct {
	// body has the fields and the whole tabular sections to send. Posted is never among them: 1C would set the flag,
	// and leave the registers as they are.
	body object

	// posted says whether a document is to end posted.
	posted bool

	// removes says that an object is to be marked for deletion, or a record deleted.
	removes bool

	// due are the items that are not as wanted yet.
	due []*item
}

// draft judges the unit's changes against what is stored. It returns a *failure if any of them must not be written.
func (b *batch) draft(ctx context.Context, u *unit) (*draft, error) {
	d := &draft{body: object{}, posted: u.isPosted()}
	head := u.head()
	if head != nil {
		if err := b.draftHead(ctx, u, head, d); err != nil {
			return nil, blame(err, head)
		}
		if head.Mode == connector.Delete {
			return d, nil // its lines stay with it
		}
	}
	if u.stored == nil && head == nil && slices.ContainsFunc(u.items, func(it *item) bool { return it.Mode != connector.Delete }) {
		return nil, refuse(connector.RefBroken, "it is a line of %s, which 1C lacks", u.name())
	}
	for _, section := range u.set.sections {
		if err := b.draftSection(ctx, u, section, d); err != nil {
			return nil, err
		}
	}
	if parent := b.failedParent(u); parent != nil && len(d.due) > 0 {
		return nil, refuse(parent.failure().reason, "it refers to %s, which was refused", parent.name())
	}
	return d, nil
}

// blame says, in a failure, which item is at fault.
func blame(err error, it *item) error {
	if f, ok := errors.AsType[*failure](err); ok {
		f.item = it
	}
	return err
}

func (b *batch) draftHead(ctx context.Context, u *unit, it *item, d *draft) error {
	fields, due, err := b.judge(ctx, it, u.stored)
	if err != nil || !due {
		return err
	}
	d.due = append(d.due, it)
	switch {
	case it.Mode == connector.Delete && u.stored.isTrue(predefined):
		return refuse(connector.Refused, "it is predefined, so it belongs to the configuration and is not marked for deletion")
	case it.Mode == connector.Delete:
		d.removes = true
		d.posted = false
		if u.set.isObject() {
			d.body[deletionMark] = boolean(true)
		}
		return nil
	case u.stored == nil && fields.isTrue(predefined):
		return refuse(connector.Refused, "it is predefined, and the target has its own copy of such an item under another %s", refKey)
	case u.stored == nil:
		maps.Copy(fields, u.key)
		delete(fields, predefined) // It is not for a client to set.
	case it.View.Marked != nil && u.stored.isTrue(deletionMark):
		fields[deletionMark] = boolean(false)
	}
	if u.set.table.Posted != "" && fields[posted] != nil {
		d.posted = fields.isTrue(posted)
		delete(fields, posted)
	}
	d.body = fields
	return nil
}

// draftSection adds a tabular section to the body, if any of its lines is to change. 1C replaces a section whole, so
// the other lines, and the columns that are not compared, go back as they were read.
func (b *batch) draftSection(ctx context.Context, u *unit, section *entitySet, d *draft) error {
	lines, err := numberedLines(u.stored, section)
	if err != nil {
		return err
	}
	dueBefore := len(d.due)
	for _, it := range u.items {
		if it.set != section {
			continue
		}
		fields, due, err := b.judge(ctx, it, lines[it.line])
		if err != nil {
			return blame(err, it)
		}
		if !due {
			continue
		}
		d.due = append(d.due, it)
		switch {
		case it.Mode == connector.Delete:
			delete(lines, it.line)
		case lines[it.line] == nil:
			lines[it.line] = fields
		default:
			maps.Copy(lines[it.line], fields)
		}
	}
	if len(d.due) == dueBefore {
		return nil
	}
	d.body[section.property+"@odata.type"] = quote("Collection(StandardODATA." + section.table.Name + "_RowType)")
	d.body[section.property], err = marshalLines(section, lines)
	return err
}

// numberedLines returns the lines of an object, which may be nil, by their LineNumber.
func numberedLines(o object, section *entitySet) (map[int]object, error) {
	numbered := map[int]object{}
	if o == nil {
		return numbered, nil
	}
	lines, err := o.lines(section)
	for _, line := range lines {
		number, _ := strconv.Atoi(line.text(lineNumber))
		numbered[number] = line
	}
	if len(numbered) < len(lines) {
		return nil, refuse(connector.Refused, "1C gave two lines of %s one %s", section.property, lineNumber)
	}
	return numbered, err
}

func marshalLines(section *entitySet, lines map[int]object) (jsontext.Value, error) {
	spelt := make([][]byte, len(lines))
	for i := range spelt {
		line := lines[i+1]
		if line == nil {
			return nil, refuse(connector.Conflict, "%s would have no line %d, and 1C numbers lines from 1 with no gap", section.property, i+1)
		}
		if err := checkTypes(line); err != nil {
			return nil, err
		}
		maps.DeleteFunc(line, func(name string, _ jsontext.Value) bool { return name == refKey || strings.Contains(name, "@") })
		line[lineNumber] = quote(strconv.Itoa(i + 1))
		spelt[i] = line.marshal()
	}
	return slices.Concat([]byte("["), bytes.Join(spelt, []byte(",")), []byte("]")), nil
}

// checkTypes refuses a composite value whose type 1C has not named. Sent back, it might be stored as no value.
func checkTypes(fields object) error {
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		if strings.HasSuffix(name, typeSuffix) && strings.HasPrefix(fields.text(name), unavailablePrefix) {
			return refuse(connector.Refused, "%s names a type that is not published; publish it on both sides", name)
		}
	}
	return nil
}
