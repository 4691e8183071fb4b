package odata

import (
	"context"
	"errors"
	"maps"
	"regexp"
	"slices"
	"strings"

	"sverka/internal/connector"
	"sverka/internal/row"
)

const (
	// guidsAFilter keeps a filter under maxOptionBytes.
	guidsAFilter = 12
	// rowsAKey is how many rows of a whole pass cost as much as asking for one key.
	rowsAKey = 20
)

var isGUID = regexp.MustCompile(`^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$`).MatchString

// fetch is one Fetch under way.
type fetch struct {
	*query
	view  *connector.View
	join  connector.Join
	yield func(connector.Row) error
	// wanted has the keys not found yet, by uid.
	wanted map[string][]row.Value
}

// Fetch finds rows by a filter where it can. A filter's silence proves nothing, and an absence may end in a delete. So a
// key counts as absent only when 1C says "no such object" of it, or a whole checked pass does not meet it.
func (s *snapshot) Fetch(ctx context.Context, view *connector.View, keys [][]row.Value, yield func(connector.Row) error) (err error) {
	f := fetch{yield: yield, wanted: make(map[string][]row.Value, len(keys))}
	for _, key := range keys {
		f.wanted[view.KeyUID(key)] = key
	}
	f.query, err = s.query(view)
	if err != nil {
		return err
	}
	f.view = view
	f.join, err = s.joiner(ctx).Join(view)
	if err != nil {
		return err
	}
	if view.Where != "" {
		// An object asked for by its address cannot be tested against a filter, so this passes over the rows as the scan did.
		return f.matching(ctx, view.Where, f.offer)
	}
	if part := slices.IndexFunc(view.Key, func(column int) bool { return view.Columns[column].Name == refKey }); part >= 0 {
		if err := f.byRef(ctx, part); err != nil {
			return err
		}
	}
	if len(f.wanted) == 0 {
		return nil
	}
	return f.all(ctx, "", f.offer)
}

// byRef settles the keys that are cheaper to ask for than to pass over. part is the place of Ref_Key in a key.
func (f *fetch) byRef(ctx context.Context, part int) error {
	guids := map[string]string{} // by uid
	for uid, key := range f.wanted {
		guids[uid] = row.Canonical(row.Type{Kind: row.UUID}, key[part]).Text
		if !isGUID(guids[uid]) {
			delete(guids, uid)
			delete(f.wanted, uid)
		}
	}
	rows, err := f.count(ctx, "")
	if err != nil || len(guids)*rowsAKey > rows {
		return err
	}
	for chunk := range slices.Chunk(slices.Compact(slices.Sorted(maps.Values(guids))), guidsAFilter) {
		found, err := f.list(ctx, "$filter", refKey+" eq guid'"+strings.Join(chunk, "' or "+refKey+" eq guid'")+"'")
		if _, refused := errors.AsType[*refusal](err); refused {
			return nil // Some bases take no filter. The whole pass will do, or will meet the same refusal.
		}
		if err != nil {
			return err
		}
		if err := f.offerAll(found); err != nil {
			return err
		}
	}
	if !f.set.isObject() && f.set.owner == nil {
		return nil
	}
	unsettled := map[string]bool{}
	for uid := range f.wanted {
		unsettled[guids[uid]] = true
	}
	for guid := range unsettled {
		if err := f.byAddress(ctx, guid); err != nil {
			return err
		}
	}
	clear(f.wanted)
	return nil
}

// byAddress offers the object with this key or, of a tabular section, that object's lines.
func (f *fetch) byAddress(ctx context.Context, guid string) error {
	if f.set.owner == nil {
		o, err := f.one(ctx, f.set, keyOfRef(guid), f.fields)
		if err != nil || o == nil {
			return err
		}
		return f.offer(o)
	}
	owner, err := f.one(ctx, f.set.owner, keyOfRef(guid), "")
	if err != nil || owner == nil {
		return err
	}
	lines, err := owner.lines(f.set)
	if err != nil {
		return err
	}
	return f.offerAll(lines)
}

func (f *fetch) offerAll(objects []object) error {
	for _, o := range objects {
		if err := f.offer(o); err != nil {
			return err
		}
	}
	return nil
}

// offer passes a row on if it is wanted.
func (f *fetch) offer(o object) error {
	values, err := f.values(o)
	if err != nil {
		return err
	}
	uid := f.view.UID(values)
	if _, wanted := f.wanted[uid]; !wanted {
		return nil
	}
	delete(f.wanted, uid)
	r := f.join.Row(values)
	r.Stamp = o.text(dataVersion)
	r.Marked = o.isTrue(deletionMark)
	return f.yield(r)
}
