package demo

import (
	"context"
	"embed"
	"fmt"

	"github.com/jackc/pgx/v5"
	"github.com/shopspring/decimal"

	"sverka/internal/localpg"
)

//go:embed sql/*.sql
var scripts embed.FS

// The shop's databases. Their names are the ids of the links too.
const (
	headOffice = "head-office"
	warehouse  = "warehouse"
	reporting  = "reporting"
)

// shop is the head office's database and its two copies, on one server.
type shop struct{ *localpg.Server }

// create fills the head office's database, and copies it exactly.
func (s shop) create(ctx context.Context) error {
	if _, err := s.Database(ctx, headOffice); err != nil {
		return err
	}
	if err := s.run(ctx, headOffice, "schema.sql", "rows.sql"); err != nil {
		return err
	}
	return s.in(ctx, "postgres", func(conn *pgx.Conn) error {
		for _, name := range []string{warehouse, reporting} {
			if _, err := conn.Exec(ctx, fmt.Sprintf(`CREATE DATABASE %q TEMPLATE %q`, name, headOffice)); err != nil {
				return fmt.Errorf("copy the shop to %s: %w", name, err)
			}
		}
		return nil
	})
}

func (s shop) run(ctx context.Context, database string, names ...string) error {
	return s.in(ctx, database, func(conn *pgx.Conn) error {
		for _, name := range names {
			script, err := scripts.ReadFile("sql/" + name)
			if err == nil {
				_, err = conn.Exec(ctx, string(script))
			}
			if err != nil {
				return fmt.Errorf("run %s on %s: %w", name, database, err)
			}
		}
		return nil
	})
}

// takings are one shop's sales on one day.
type takings struct {
	Date     string
	DaysAgo  int
	Shop     string
	Lines    int64
	Revenue  decimal.Decimal
	Checksum string
}

// sales lists the head office's takings, oldest first. A shop that sold nothing on a day is listed too.
func (s shop) sales(ctx context.Context) (sales []takings, err error) {
	err = s.in(ctx, headOffice, func(conn *pgx.Conn) error {
		rows, _ := conn.Query(ctx, `
			SELECT day::text, max(day) OVER () - day, code, count(l.line), coalesce(sum(l.quantity * l.price), 0),
				'sha256:' || encode(sha256(convert_to(coalesce(string_agg(l::text, '' ORDER BY l), ''), 'UTF8')), 'hex')
			FROM (SELECT DISTINCT sold_on AS day FROM order_lines) days
			CROSS JOIN shops LEFT JOIN order_lines l ON l.shop = code AND l.sold_on = day
			GROUP BY day, code ORDER BY day, code`)
		sales, err = pgx.CollectRows(rows, pgx.RowToStructByPos[takings])
		return err
	})
	return sales, err
}

func (s shop) in(ctx context.Context, database string, work func(*pgx.Conn) error) error {
	conn, err := pgx.Connect(ctx, s.URL(database))
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	return work(conn)
}
