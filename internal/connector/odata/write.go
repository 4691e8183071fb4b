package odata

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"

	"sverka/internal/connector"
)

// write brings a unit to what its changes want. It returns a *failure if it refuses them before any call, and otherwise
// gives each item its outcome. Any other error stops the batch.
//
// A posted document is unposted, changed and posted again. Wherever that is stopped, the document and its register rows
// agree, and the next audit sees what is left to do.
func (b *batch) write(ctx context.Context, u *unit) (err error) {
	u.stored, err = b.whole(ctx, u.set, u.key)
	if err != nil {
		return err
	}
	d, err := b.draft(ctx, u)
	if err != nil || len(d.due) == 0 {
		return err
	}
	if err := b.checkPosting(u, d); err != nil {
		return err
	}
	before := u.stored
	wasPosted := u.isPosted()
	if wasPosted {
		if err := b.setPosted(ctx, u, false); err != nil {
			return err
		}
	}

	err = b.store(ctx, u, d)
	refused, isRefused := errors.AsType[*failure](err)
	switch {
	case isRefused && !wasPosted:
		return err
	case isRefused:
		return b.restorePosting(ctx, u, refused)
	case err != nil && wasPosted:
		return fmt.Errorf("%w. The document is left unposted, until a sync with --post posts it", err)
	case err != nil:
		return err
	}

	var whyUnposted string
	if d.posted && !u.isPosted() {
		whyUnposted, err = b.post(ctx, u, d, wasPosted)
		if err != nil {
			return err
		}
	}
	return b.verify(u, d, before, whyUnposted)
}

// checkPosting refuses what cannot be done to a document without posting or unposting it, unless that is permitted.
func (b *batch) checkPosting(u *unit, d *draft) error {
	permitted := b.options.Permits.Posting
	comparesPosted := func(view *connector.View) bool {
		return view.Table.Name == u.set.table.Name && view.ColumnIndex(posted) >= 0
	}
	switch {
	case !permitted && u.isPosted() && d.posted:
		return refuse(connector.Refused, "the document is posted, and the change would leave it unlike its register rows; add --post")
	case !permitted && u.isPosted():
		return refuse(connector.Refused, "the document is posted, and would have to be unposted; add --post")
	case !permitted && d.posted && len(d.body) == 0:
		return refuse(connector.Refused, "the document would have to be posted; add --post")
	case u.isPosted() && d.posted && !slices.ContainsFunc(b.views, comparesPosted):
		return refuse(connector.Refused, "the document is posted, and %s is not compared, so no audit would see it if it were left unposted", posted)
	}
	return nil
}

// store makes the one call that creates, changes or deletes the unit, if any is needed.
func (b *batch) store(ctx context.Context, u *unit, d *draft) error {
	path := []string{u.set.path(u.key)}
	switch {
	case u.stored == nil:
		return b.create(ctx, u, d.body)
	case d.removes && !u.set.isObject():
		return b.step(ctx, u, step{call: b.newCall(u, http.MethodDelete, path, nil)})
	case len(d.body) > 0:
		return b.step(ctx, u, step{call: b.newCall(u, http.MethodPatch, path, d.body), expected: u.stored.with(d.body)})
	}
	return nil
}

// post posts a document if it may be, and otherwise returns why it is not.
func (b *batch) post(ctx context.Context, u *unit, d *draft, wasPosted bool) (whyNot string, err error) {
	arrived, err := b.arrived(u, d)
	head := u.head()
	switch {
	case err != nil:
		return "", err
	case !b.options.Permits.Posting:
		return "it is not posted; add --post", nil
	case head != nil && head.Mode == connector.Insert && len(u.set.sections) > 0:
		return "it came without its lines, for the sake of a reference, so it is not posted; sync its own tables", nil
	case !arrived && !wasPosted:
		return "it is not posted, since it did not arrive whole", nil
	}
	err = b.setPosted(ctx, u, true)
	if refused, ok := errors.AsType[*failure](err); ok {
		return "it is not posted: " + refused.message, nil
	}
	return "", err
}

// restorePosting posts a document again that was unposted for a change which 1C then refused. It returns that refusal.
func (b *batch) restorePosting(ctx context.Context, u *unit, refused *failure) error {
	err := b.setPosted(ctx, u, true)
	if again, ok := errors.AsType[*failure](err); ok {
		return refuse(connector.Refused, "%s. The document was unposted for that change, and is not posted again: %s", refused.message, again.message)
	}
	if err != nil {
		return err
	}
	return refused
}

func (b *batch) setPosted(ctx context.Context, u *unit, wanted bool) error {
	action := call{method: http.MethodPost, path: []string{u.set.path(u.key), "Unpost"}, query: options("$format", "json")}
	if wanted {
		action.path[1] = "Post"
		action.query.Set("PostingModeOperational", "false")
	}
	if err := b.step(ctx, u, step{call: action, expected: u.stored.with(object{posted: boolean(wanted)})}); err != nil {
		return err
	}
	if u.stored == nil || u.isPosted() != wanted {
		return refuse(connector.Refused, "1C accepted %s, and %s did not change", action.path[1], posted)
	}
	return nil
}

// newCall prepares a write of the unit as it was last read. Few servers heed If-Match, but it costs nothing.
func (b *batch) newCall(u *unit, method string, path []string, body object) call {
	c := call{method: method, path: path, query: options("$format", "json"), header: http.Header{}}
	if body != nil {
		c.body = body.marshal()
		c.header.Set("Content-Type", "application/json")
	}
	if version := u.stored.text(dataVersion); version != "" {
		c.header.Set("If-Match", version)
	}
	if b.options.TriggersOff {
		c.header["1C_OData-DataLoadMode"] = []string{"true"} // Set would change the name's letter case.
	}
	return c
}

// with returns a copy of the object that has these fields.
func (o object) with(fields object) object {
	changed := object{}
	maps.Copy(changed, o)
	maps.Copy(changed, fields)
	return changed
}
