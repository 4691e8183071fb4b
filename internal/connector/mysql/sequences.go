package mysql

import (
	"context"
	"fmt"

	"sverka/internal/connector"
)

// FaultySequences implements connector.SequenceChecker for MariaDB's sequences. AUTO_INCREMENT never falls behind.
// The server does not show the numbers that it has cached, so a sequence is taken to be past those.
func (db *Database) FaultySequences(ctx context.Context, of *connector.Table) ([]connector.SequenceFault, error) {
	if !db.mariaDB {
		return nil, nil
	}
	s, err := db.connect(ctx, "START TRANSACTION READ ONLY")
	if err != nil {
		return nil, err
	}
	defer s.Close()
	tables, err := db.Tables(ctx, s, of.Name)
	if err != nil || len(tables) == 0 {
		return nil, err
	}
	var faults []connector.SequenceFault
	for _, column := range tables[0].Columns {
		sequence := column.Details.(*columnType).sequence
		if sequence == "" {
			continue
		}
		behind, err := s.Texts(ctx, fmt.Sprintf(`SELECT upcoming, reached FROM (
			SELECT next_not_cached_value AS upcoming, increment,
				(SELECT IF(increment < 0, MIN(%[1]s), MAX(%[1]s)) FROM %[2]s) AS reached FROM %[3]s) AS place
			WHERE IF(increment < 0, reached <= upcoming, reached >= upcoming)`, dialect.Quote(column.Name), dialect.Quote(of.Name), sequence))
		switch {
		case errorNumber(err) == errTableDenied:
			faults = append(faults, connector.SequenceFault{Sequence: sequence, Column: column.Name, Denied: true})
		case err != nil:
			return nil, err
		case len(behind) > 0:
			faults = append(faults, connector.SequenceFault{Sequence: sequence, Column: column.Name, Next: behind[0][0], Reached: behind[0][1]})
		}
	}
	return faults, nil
}
