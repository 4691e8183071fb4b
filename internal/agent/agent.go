// Package agent audits and repairs real databases through a broker.
//
// It has two halves, which know each other only through the broker. The source half leads (source.go) and the target
// half follows (target.go). Run plays both once, in one process; Serve plays one of them for good. This package only
// says what comes after what. Each step is a package below it:
//
//	session  how the halves talk
//	audit    compares, by the hashes of digest, and returns what it found
//	plan     turns that into ordered changes
//	send     posts the changes to the broker
//	write    applies them to the target, and journal keeps what undoes that
//	review   puts them in a file instead, which replay writes later (Apply)
//	load     sends what has changed lately, with no audit
//	explain  says how the rows differ
//	limit    paces each database, and says what a run waits for
//	history  records the run, and notifies
package agent

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"sverka/internal/agent/journal"
	"sverka/internal/agent/limit"
	"sverka/internal/agent/load"
	"sverka/internal/agent/review"
	"sverka/internal/agent/schedule"
	"sverka/internal/agent/session"
	"sverka/internal/agent/side"
	"sverka/internal/client"
	"sverka/internal/config"
	"sverka/internal/connector"
	"sverka/internal/pairing"
	"sverka/internal/protocol"
)

// Options say what to do and how. The zero value audits every table.
type Options struct {
	Config    *config.Config
	Selection pairing.Selection

	// OnlyOpen reads just the rows of the link's unresolved discrepancies.
	OnlyOpen bool

	// Schema also compares the tables' schemas.
	Schema bool

	// Jobs is how many tables, or ranges of a large one, a side reads at once.
	Jobs int

	// HashIn says where rows are hashed. Of two agents the source decides, but either may insist on side.HashInAgent.
	HashIn side.HashIn

	// Settle is how long the target waits before it reads a differing row again, when it cannot tell what feeds it.
	Settle time.Duration

	// Limits hold for each database.
	Limits limit.Options

	// MaxRunTime, if positive, ends a run, or a session of the source's agent, with ErrOutOfTime.
	MaxRunTime time.Duration

	// Resume has an audit keep the results of the tables that a broken-off one had finished. A repair never does.
	Resume bool

	// Repair lets the source send rows and the target write them.
	Repair bool

	// DryRun works out what a repair would do, in place of doing it.
	DryRun bool

	// Review, when set, takes the changes of a dry run, each with the target's row.
	Review review.Output

	// Journal says how the target keeps what it needs to undo a run. The zero value keeps nothing.
	Journal journal.Options

	// Policy stands in for the link's settings in this run's packets.
	Policy protocol.Policy

	TriggersOff bool
	Permits     connector.Permits

	// AllowReverse lets a repair write to a target that feeds the source by replication.
	AllowReverse bool

	// NoBodies keeps the values of differing rows from the broker: no copy is uploaded, and the run's record has none.
	NoBodies bool

	// Bodies, if positive, is how many differing rows have their copies uploaded after an audit.
	Bodies int

	// DiffOut, unless empty, is the file that gets every open difference after an audit.
	DiffOut string

	// Incremental, when set, loads what changed since the last run: Run does so in place of an audit, and Serve between audits.
	Incremental *load.Options

	// Schedule, when set, says when Serve audits every table, in place of its start and the link's audit period.
	Schedule *schedule.Options

	// SourceAddress and TargetAddress say in the history where the databases are. They hold no credentials.
	SourceAddress string
	TargetAddress string

	// URLSettings stands for the users and the parameters in the URLs. Resume keeps nothing that was read with others.
	URLSettings string

	// Notify, unless empty, is the URL that hears of a run that is not equal, and of the first equal one after it.
	Notify string

	Progress side.Progress

	// unrecorded, if set, is Progress without the run's record. It hears of waits, which say nothing about the result.
	unrecorded side.Progress
}

// Opener connects to a side's database.
type Opener func(ctx context.Context) (connector.Database, error)

// connect opens one side's database. The caller closes it.
func connect(ctx context.Context, name protocol.Side, open Opener, link *client.Link, options Options) (*session.Half, error) {
	db, err := open(ctx)
	if err != nil {
		return nil, fmt.Errorf("connect to the %s: %w", name, err)
	}
	db = limit.Wrap(db, name, options.Limits, cmp.Or(options.unrecorded, options.Progress).Warn)
	half := &session.Half{
		Side:   side.Side{Name: name, DB: db, Link: link, Progress: options.Progress, Jobs: max(options.Jobs, 1), HashIn: options.HashIn},
		Config: options.Config,
		Settle: options.Settle,
		Offer:  pairing.Offer{Selection: options.Selection, Repairs: options.Repair, AllowReverse: options.AllowReverse},
	}
	half.Side.Paced = options.Limits.RowsPerSecond > 0
	half.Offer.Access = connector.InstanceOf(options.URLSettings)
	half.Offer.Plans = options.Review != nil
	half.Journals = options.Journal.IsKept()
	if half.Config == nil {
		half.Config = &config.Config{}
	}
	return half, nil
}
