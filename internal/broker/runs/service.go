// Package runs keeps the history of runs, and knows whose agents are connected. Clients tell it both; it judges only their silence.
package runs

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"sverka/internal/broker/admission"
	"sverka/internal/broker/database"
	"sverka/internal/broker/runs/internal/db"
	"sverka/internal/protocol"
)

// Service is the layer. Each method is one transaction.
type Service struct {
	pool   *pgxpool.Pool
	queues admission.Queues
}

// New makes the service.
func New(pool *pgxpool.Pool) *Service { return &Service{pool: pool} }

var silenceSeconds = protocol.SilenceLimit.Seconds()

// Get returns a run with its tables, and with their sample rows for as long as those are kept.
func (s *Service) Get(ctx context.Context, id string) (protocol.Run, error) {
	if err := protocol.CheckName("id", id); err != nil {
		return protocol.Run{}, err
	}
	return database.InSnapshot(ctx, s.pool, func(tx pgx.Tx) (protocol.Run, error) {
		row, err := db.New(tx).FindRun(ctx, db.FindRunParams{ID: id, SilenceSeconds: silenceSeconds})
		if errors.Is(err, pgx.ErrNoRows) {
			return protocol.Run{}, protocol.NotFound("nothing has the id %q", id)
		}
		if err != nil {
			return protocol.Run{}, fmt.Errorf("read a run: %w", err)
		}
		return stored{record: row.Record, results: row.Results, samples: row.Samples}.decode(row.HeardAt, row.Silent)
	})
}

// List returns runs newest first, without their sample rows. Each name of the query's link that is not empty narrows the list.
func (s *Service) List(ctx context.Context, query protocol.RunQuery) (protocol.Page[protocol.Run], error) {
	var none protocol.Page[protocol.Run]
	if query.Outcome != "" && !slices.Contains(protocol.RunOutcomes(), query.Outcome) {
		return none, protocol.Invalid("%s must be one of %v", "outcome", protocol.RunOutcomes())
	}
	before, err := query.Position(math.MaxInt64)
	if err != nil {
		return none, err
	}
	rows, err := database.InSnapshot(ctx, s.pool, func(tx pgx.Tx) ([]db.ListRunsRow, error) {
		return db.New(tx).ListRuns(ctx, db.ListRunsParams{
			SourceID: query.SourceID, TargetID: query.TargetID, Outcome: string(query.Outcome), Brief: query.Brief,
			Before: before, PageSize: query.Fetch(), SilenceSeconds: silenceSeconds,
		})
	})
	if err != nil {
		return none, fmt.Errorf("list runs: %w", err)
	}
	page := protocol.PageOf(query.Paging, rows, func(row db.ListRunsRow) (protocol.Run, int64) {
		run, failure := stored{record: row.Record, results: row.Results}.decode(row.HeardAt, row.Silent)
		err = errors.Join(err, failure)
		return run, row.N
	})
	return page, err
}

// Prune drops the sample rows of runs with the other rows that the broker holds, and later the runs themselves.
func (s *Service) Prune(ctx context.Context, keep protocol.Retention) error {
	q := db.New(s.pool)
	if err := q.PruneRuns(ctx, db.PruneRunsParams{KeepSeconds: keep.History.Seconds(), SilenceSeconds: silenceSeconds}); err != nil {
		return fmt.Errorf("prune runs: %w", err)
	}
	if err := q.PruneSamples(ctx, keep.Bodies.Seconds()); err != nil {
		return fmt.Errorf("prune the sample rows of runs: %w", err)
	}
	return nil
}

// stored is a run as three columns of JSON. All but the record may be absent.
type stored struct {
	record  []byte
	results []byte
	samples []byte
}

func encode(run protocol.Run) (stored, error) {
	results := make([]protocol.TableResult, len(run.Tables))
	samples := make([][]protocol.Difference, len(run.Tables))
	for i, table := range run.Tables {
		samples[i] = table.Rows
		table.Rows = nil
		results[i] = table
	}
	run.Tables = nil

	var s stored
	var errs [3]error
	s.record, errs[0] = json.Marshal(run)
	s.results, errs[1] = json.Marshal(results)
	s.samples, errs[2] = json.Marshal(samples)
	return s, errors.Join(errs[:]...)
}

// decode reads a run that was last heard at that time. silent says that it was too long ago for a run that is under way.
func (s stored) decode(heardAt time.Time, silent bool) (protocol.Run, error) {
	var run protocol.Run
	var samples [][]protocol.Difference
	if err := errors.Join(unmarshal(s.record, &run), unmarshal(s.results, &run.Tables), unmarshal(s.samples, &samples)); err != nil {
		return run, fmt.Errorf("read run %s: %w", run.ID, err)
	}
	for i, rows := range samples {
		run.Tables[i].Rows = rows
	}
	if run.Outcome == protocol.RunRunning && silent {
		run.Outcome = protocol.RunInterrupted
		run.Silent = true
		run.EndedAt = new(heardAt.UTC())
	}
	return run, nil
}

func unmarshal(data []byte, into any) error {
	if data == nil {
		return nil
	}
	return json.Unmarshal(data, into)
}
