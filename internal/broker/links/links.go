// Package links keeps what every layer needs of a link: its id, its settings, its entities and its log.
// The functions work inside the caller's transaction; Service is for the API and the console.
package links

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	jsonv1 "github.com/go-json-experiment/json/v1"
	"github.com/jackc/pgx/v5"

	"sverka/internal/broker/links/internal/db"
	"sverka/internal/protocol"
)

// Querier is a transaction or, for a lone read, the pool.
type Querier = db.DBTX

// Link is a stored link. Its key has the default target filled in.
type Link struct {
	ID       int64
	Key      protocol.LinkKey
	Settings protocol.Settings
}

// Find returns the link, a 404 problem if nothing has created it, or a 422 problem for a bad key.
func Find(ctx context.Context, tx Querier, key protocol.LinkKey) (Link, error) {
	if err := key.Validate(); err != nil {
		return Link{}, err
	}
	row, err := db.New(tx).FindLink(ctx, db.FindLinkParams(key.Link()))
	if errors.Is(err, pgx.ErrNoRows) {
		return Link{}, protocol.NotFound("there is no link from source_id %q to target_id %q", key.SourceID, key.Link().TargetID)
	}
	return decode(row, err)
}

// Ensure returns the link, creating it if need be. Writers that race get the same link.
func Ensure(ctx context.Context, tx Querier, key protocol.LinkKey) (Link, error) {
	link, err := Find(ctx, tx, key)
	if !isNotFound(err) {
		return link, err
	}
	if err := db.New(tx).InsertLink(ctx, db.InsertLinkParams(key.Link())); err != nil {
		return Link{}, fmt.Errorf("create link %s: %w", key, err)
	}
	return Find(ctx, tx, key)
}

// ByID returns the link that an id made by FormatID points at, or a 404 problem.
func ByID(ctx context.Context, tx Querier, id int64) (Link, error) {
	row, err := db.New(tx).LinkByID(ctx, id)
	if errors.Is(err, pgx.ErrNoRows) {
		return Link{}, protocol.NotFound("the id belongs to no link")
	}
	return decode(row, err)
}

func isNotFound(err error) bool { return protocol.StatusOf(err) == http.StatusNotFound }

func decode(row db.Link, err error) (Link, error) {
	if err != nil {
		return Link{}, fmt.Errorf("read link: %w", err)
	}
	return Decode(row.ID, protocol.LinkKey{SourceID: row.SourceID, TargetID: row.TargetID}, row.Settings)
}

// Decode makes a link of its stored columns.
func Decode(id int64, key protocol.LinkKey, settings []byte) (Link, error) {
	link := Link{ID: id, Key: key, Settings: protocol.DefaultSettings()}
	if err := jsonv1.Unmarshal(settings, &link.Settings); err != nil {
		return Link{}, fmt.Errorf("read the settings of %s: %w", link.Key, err)
	}
	return link, nil
}
