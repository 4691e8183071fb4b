package database

import (
	"context"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"

	"sverka/migrations"
)

const versionTable = "sverka_migrations"

// Migrate brings the schema up to this binary's version, a transaction a migration. Replicas that start
// together take turns. A database that a newer binary has migrated is refused and left alone.
func Migrate(ctx context.Context, pool *pgxpool.Pool) error {
	db := stdlib.OpenDB(*pool.Config().ConnConfig)
	defer db.Close()
	provider, err := goose.NewProvider(goose.DialectPostgres, db, migrations.Files,
		goose.WithTableName(versionTable), goose.WithDisableGlobalRegistry(true))
	if err != nil {
		return fmt.Errorf("read the migrations: %w", err)
	}
	sources := provider.ListSources()
	known := sources[len(sources)-1].Version

	if pending, err := behind(ctx, pool, known); err != nil || !pending {
		return err
	}
	return Alone(ctx, pool, "migration", func() error {
		if pending, err := behind(ctx, pool, known); err != nil || !pending {
			return err
		}
		if _, err := provider.Up(ctx); err != nil {
			return fmt.Errorf("migrate the broker's database: %w", err)
		}
		return nil
	})
}

// behind says whether the database lacks migrations, and refuses one that this binary cannot serve.
func behind(ctx context.Context, pool *pgxpool.Pool, known int64) (bool, error) {
	const undefinedTable = "42P01"
	var name string
	var stored int64
	err := pool.QueryRow(ctx, `SELECT current_database(), coalesce(max(version_id), 0) FROM `+versionTable).Scan(&name, &stored)
	if pgErr, ok := errors.AsType[*pgconn.PgError](err); ok && pgErr.Code == undefinedTable {
		return true, checkEncoding(ctx, pool)
	}
	if err != nil {
		return false, fmt.Errorf("read the schema version of the broker's database: %w", err)
	}
	if stored > known {
		return false, fmt.Errorf("the database %q has schema version %d, and this sverka knows only up to %d: "+
			"a newer release has upgraded it. Nothing was changed. Run that release, or restore a backup made before it", name, stored, known)
	}
	return stored < known, nil
}

func checkEncoding(ctx context.Context, pool *pgxpool.Pool) error {
	var name, encoding string
	if err := pool.QueryRow(ctx, `SELECT current_database(), current_setting('server_encoding')`).Scan(&name, &encoding); err != nil {
		return fmt.Errorf("read the encoding of the broker's database: %w", err)
	}
	if encoding != "UTF8" {
		return fmt.Errorf("the database %q is in %s, which cannot hold every name; create it with ENCODING 'UTF8'", name, encoding)
	}
	return nil
}
