// Package daycheck reads a day's files into deliveries, and has the broker judge and publish them.
package daycheck

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"sverka/internal/charset"
	"sverka/internal/client"
	"sverka/internal/protocol"
)

// pollInterval is the pause between looks while waiting. A file younger than this may still be growing.
const pollInterval = time.Second

// Options are the flags of `sverka check`.
type Options struct {
	Dir      string
	Date     protocol.Date
	Dataset  string // by default, derived from Dir
	Timezone string // by default, the dataset's
	Pattern  string
	Roster   string // a path; by default the dataset's roster is used
	Manifest string // a path
	Content  Content
	Wait     time.Duration
	Publish  bool

	// Waiting, if set, hears what the day still lacks, each time that changes.
	Waiting func(awaited string)
	// RosterChanged, if set, hears each thing that the roster file replaced, at once: the check may yet fail or be stopped.
	RosterChanged func(note string)
}

// Check is one check of one day.
type Check struct {
	options Options
	day     protocol.DayKey
	roster  []protocol.RosterPeriod
	finder  finder
	reader  reader
}

// New checks the options and reads the roster, so that a mistake shows before any broker is started.
func New(options Options) (*Check, error) {
	date, err := options.Date.Parse("--date")
	if err != nil {
		return nil, err
	}
	if options.Wait < 0 {
		return nil, errors.New("--wait cannot be negative")
	}
	if info, err := os.Stat(options.Dir); err != nil || !info.IsDir() {
		return nil, fmt.Errorf("%s is not a folder that can be read", options.Dir)
	}
	c := &Check{
		options: options,
		day:     protocol.DayKey{Dataset: options.Dataset, Date: options.Date},
		finder:  finder{root: options.Dir, own: []string{options.Roster, options.Manifest}, charset: options.Content.Charset},
	}
	c.finder.pattern, err = newPattern(cmp.Or(options.Pattern, DefaultPattern), date)
	if err != nil {
		return nil, err
	}
	c.reader.rules, err = newRules(options.Content, options.Date)
	if err != nil {
		return nil, err
	}
	if options.Roster != "" {
		c.roster, err = readRoster(options.Roster, options.Content)
		if err != nil {
			return nil, err
		}
	}
	if c.day.Dataset == "" {
		c.day.Dataset, err = datasetOf(options.Dir)
	}
	return c, err
}

// datasetOf names a dataset for the whole path, so that two folders called "out" never publish for each other.
func datasetOf(dir string) (string, error) {
	path, err := filepath.Abs(dir)
	sum := sha256.Sum256([]byte(path))
	return fmt.Sprintf("%s-%x", asUTF8(filepath.Base(path), charset.Decoder{}), sum[:4]), err
}

// Run looks at the day until it is ready or the wait is over, and publishes it if asked. A day that is not ready is a
// result, not an error.
func (c *Check) Run(ctx context.Context, broker *client.Client) (Result, error) {
	if err := c.register(ctx, broker); err != nil {
		return Result{}, err
	}
	deadline := time.Now().Add(c.options.Wait)
	for told := ""; ; {
		last := !time.Now().Before(deadline)
		result, err := c.look(ctx, broker, last)
		if err != nil || result.Passed() || last {
			return result, err
		}
		if awaited := result.awaited(); c.options.Waiting != nil && awaited != told {
			c.options.Waiting(awaited)
			told = awaited
		}
		select {
		case <-ctx.Done():
			return result, ctx.Err()
		case <-time.After(min(pollInterval, time.Until(deadline))):
		}
	}
}

func (c *Check) register(ctx context.Context, broker *client.Client) error {
	r := registrar{broker: broker, day: c.day}
	dataset, err := r.dataset(ctx, c.options.Timezone, c.roster != nil)
	if err != nil {
		return err
	}
	if c.roster != nil {
		replaced, err := r.enrol(ctx, c.roster)
		if err != nil {
			return err
		}
		if c.options.RosterChanged != nil {
			for _, note := range rosterNotes(replaced) {
				c.options.RosterChanged(printable(note))
			}
		}
	}
	members, err := r.members(ctx, c.day.Date)
	if err != nil {
		return err
	}
	c.finder.roster = newKeys(members)
	c.reader.rules.roster = c.finder.roster
	c.reader.bySnapshot = dataset.SetBy == protocol.BySnapshot
	c.reader.rules.zone, err = time.LoadLocation(dataset.Timezone)
	return err
}

// look tells the broker what the folder holds now.
func (c *Check) look(ctx context.Context, broker *client.Client, last bool) (Result, error) {
	var manifest *protocol.Manifest
	var awaited error
	if c.options.Manifest != "" {
		// A manifest that has not come yet, or has come only in part, is one more thing to wait for.
		manifest, awaited = c.reader.rules.readManifest(c.options.Manifest)
		if awaited != nil && last && (c.options.Wait == 0 || !errors.Is(awaited, fs.ErrNotExist)) {
			return Result{}, awaited
		}
	}
	files, ignored, err := c.finder.find()
	if err != nil {
		return Result{}, err
	}
	listed := time.Now()
	found, err := c.reader.read(ctx, files)
	if err != nil {
		return Result{}, err
	}
	before, err := broker.Detail(ctx, c.day)
	if err != nil {
		return Result{}, err
	}
	c.reader.compare(found, before.Withdrawals)
	stored := storedManifest(before)
	listing := c.reader.listing(found, manifest, stored, c.finder.pattern.hasSnapshot())
	for i := range listing.Parts {
		part := &listing.Parts[i]
		if awaited != nil {
			part.Problems = append(part.Problems, protocol.PartProblem{Check: protocol.CheckNoManifest, Message: printable(awaited.Error())})
		}
		if !last && listed.Sub(files[i].info.ModTime()).Abs() < pollInterval {
			part.Status = protocol.DeliveryWriting
		}
	}
	verdict, err := broker.ReplaceParts(ctx, c.day, listing)
	if err != nil {
		return Result{}, err
	}
	result := newResult(c.day.Dataset, c.reader.rules.zone, verdict, listing.Parts, ignored)
	result.Remarks = slices.Concat(withdrawalNotes(found, before.Withdrawals), waiverNotes(verdict, before.Waivers))
	if c.options.Manifest == "" && stored != nil {
		result.Remarks = append(result.Remarks, manifestNote(*stored, verdict, c.reader.bySnapshot))
	}
	if c.options.Publish && result.Passed() {
		err = c.publish(ctx, broker, &result)
	}
	return result, err
}

// publish names the deliveries that were judged, so that another producer's newer ones are not published in their place.
func (c *Check) publish(ctx context.Context, broker *client.Client, result *Result) error {
	choice := protocol.SetChoice{CloseVersion: result.Verdict.CloseVersion}
	if c.reader.bySnapshot {
		choice = protocol.SetChoice{SnapshotID: protocol.Text(*result.Verdict.SnapshotID)}
	}
	publication, err := broker.Publish(ctx, c.day, protocol.PublishRequest{SetChoice: choice, SetHash: result.Verdict.SetHash})
	if refused, ok := errors.AsType[*protocol.NotReady](err); ok {
		result.Verdict = refused.Verdict
		result.Refused = refused.Detail
		return nil
	}
	result.Verdict.Published = &publication
	result.Verdict.State = publication.State()
	return err
}
