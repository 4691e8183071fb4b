package journal

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"sverka/internal/agent/planfile"
	"sverka/internal/connector"
	"sverka/internal/protocol"
)

// Mode says how much a run cares for its journal.
type Mode string

// The modes. The zero Mode is Off.
const (
	On       Mode = "on"       // a run that cannot keep its journal says so, and goes on
	Required Mode = "required" // it stops before it commits what it could not undo
	Off      Mode = "off"
)

// Options say whether journals are kept, where, and of which database.
type Options struct {
	Mode   Mode
	Folder Folder

	// Target says where the database is, so that an undo can refuse another.
	Target string
}

// IsKept reports whether runs are to keep a journal.
func (o Options) IsKept() bool { return o.Mode == On || o.Mode == Required }

// Journal is a writer's connector.Journal. It keeps a file for each run that writes something.
// It is not safe for concurrent use.
type Journal struct {
	options Options
	header  planfile.Header
	warn    func(string)

	file     *os.File // nil until the run's first batch
	writer   *planfile.Writer
	recorded bool // the latest batch is in the file
	batches  int  // how many are
	broken   bool // the file takes no more
	partial  bool // the run wrote something that the file lacks
	changes  []planfile.Change
}

// New returns a journal for a writer of these owner's rows.
func New(options Options, owner connector.Owner, warn func(string)) *Journal {
	return &Journal{options: options, warn: warn, header: planfile.Header{Kind: planfile.Journal, Target: options.Target, Owner: owner}}
}

// For returns what to give a database as its WriteOptions.Journal, which is nil if none is to be kept.
// It fails if a journal is required and there plainly can be none.
func (j *Journal) For(db connector.Database) (connector.Journal, error) {
	switch {
	case !j.options.IsKept():
		return nil, nil //nolint:nilnil // no journal is no error
	case !db.Capabilities().Journaling:
		return nil, j.Omit(errors.New("this kind of database keeps none"))
	case j.options.Mode == Required:
		if err := j.options.Folder.prepare(); err != nil {
			return nil, j.Omit(err)
		}
	}
	return j, nil
}

// Begin says which run the next batches belong to. It does nothing if that is the present one.
func (j *Journal) Begin(run string, link protocol.LinkKey) {
	if run == j.header.Run {
		return
	}
	j.Close()
	header := j.header
	header.Run = run
	header.Link = link
	*j = Journal{options: j.options, warn: j.warn, header: header}
}

// Kept reports whether the present run has a journal with something to undo.
func (j *Journal) Kept() bool { return j.batches > 0 }

// Record implements connector.Journal.
func (j *Journal) Record(edits []connector.Edit) error {
	j.recorded = false
	if j.broken {
		return j.Omit(errors.New("an earlier write to it failed"))
	}
	if err := j.write(edits); err != nil {
		j.broken = j.writer == nil || j.writer.DropBatch() != nil
		return j.Omit(err)
	}
	j.recorded = true
	j.batches++
	return nil
}

func (j *Journal) write(edits []connector.Edit) error {
	if j.file == nil {
		if err := j.open(); err != nil {
			return err
		}
	}
	j.changes = j.changes[:0]
	for i := range edits {
		edit := &edits[i]
		j.changes = append(j.changes, planfile.Change{View: edit.View, UID: edit.UID, Old: edit.New, OldHash: edit.Inserted, New: edit.Old})
	}
	defer clear(j.changes) // the rows may be large
	if err := j.writer.WriteBatch(j.changes); err != nil {
		return err
	}
	return j.file.Sync()
}

func (j *Journal) open() error {
	file, err := j.options.Folder.create(j.header.Run)
	if err != nil {
		return err
	}
	j.file = file
	j.header.Created = time.Now().UTC().Truncate(time.Second)
	writer, err := planfile.NewWriter(file, j.header, nil)
	if err != nil {
		return err
	}
	j.writer = writer
	if j.partial {
		j.markPartial()
	}
	return nil
}

// Commit implements connector.Journal. The mark need not be durable: without it the batch is in doubt, and is undone
// as far as the target has its rows.
func (j *Journal) Commit() {
	if j.recorded {
		_ = j.writer.MarkCommitted()
	}
}

// Rollback implements connector.Journal. A batch that cannot be dropped stays in doubt.
func (j *Journal) Rollback() {
	if j.recorded {
		j.batches--
		j.broken = j.writer.DropBatch() != nil
	}
}

// Omit implements connector.Journal.
func (j *Journal) Omit(cause error) error {
	if j.options.Mode == Required {
		return fmt.Errorf("the undo journal cannot be kept, and --undo is required: %w", cause)
	}
	if !j.partial {
		j.warn(fmt.Sprintf("the undo journal cannot be kept, so not all that this run writes can be undone: %v. --undo required would stop the run instead", cause))
		j.partial = true
		j.markPartial()
	}
	return nil
}

func (j *Journal) markPartial() {
	if j.file != nil {
		// If even this fails, the warning is all that tells.
		_ = os.Rename(j.file.Name(), strings.TrimSuffix(j.file.Name(), wholeEnding)+partialEnding)
	}
}

// Close ends the present run's file.
func (j *Journal) Close() {
	if j.file != nil {
		_ = j.file.Close() // each batch was synced
		j.file = nil
		j.writer = nil
		j.broken = true
	}
}
