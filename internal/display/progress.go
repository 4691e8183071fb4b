// Package display shows people how a run goes and what it found.
package display

import (
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"sverka/internal/words"
)

// lineInterval is how often a long step says how far it is, where there is no terminal.
const lineInterval = 10 * time.Second

// Progress draws a bar on a terminal, and writes plain lines elsewhere.
type Progress struct {
	mu       sync.Mutex
	w        io.Writer
	terminal bool
	bar      *progressbar.ProgressBar

	step       string
	done, rows int64
	lastLine   time.Time
}

// NewProgress writes to w, which should be standard error.
func NewProgress(w io.Writer) *Progress {
	file, ok := w.(*os.File)
	return &Progress{w: w, terminal: ok && term.IsTerminal(int(file.Fd()))}
}

// Step begins a piece of work on about so many rows, or an unknown number if 0.
func (p *Progress) Step(text string, rows int64) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.step = text
	p.done = 0
	p.rows = rows
	p.lastLine = time.Now()
	if !p.terminal {
		fmt.Fprintln(p.w, text)
		return
	}
	p.clear()
	if rows <= 0 {
		rows = -1 // a spinner
	}
	p.bar = progressbar.NewOptions64(rows,
		progressbar.OptionSetWriter(p.w), progressbar.OptionSetDescription(text), progressbar.OptionShowCount(),
		progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionSetWidth(24), progressbar.OptionSetRenderBlankState(true),
		progressbar.OptionSetSpinnerChangeInterval(0), progressbar.OptionSetPredictTime(false))
}

// Add counts rows of the current step.
func (p *Progress) Add(rows int64) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.done += rows
	switch {
	case p.bar != nil && p.rows > 0:
		_ = p.bar.Set64(min(p.done, p.rows-1)) // the total is an estimate, and a full bar would end itself
	case p.bar != nil:
		_ = p.bar.Add64(rows)
	case p.step != "" && time.Since(p.lastLine) > lineInterval: // the target may begin before the source names the step
		p.lastLine = time.Now()
		fmt.Fprintf(p.w, "%s: %s rows so far\n", p.step, words.Number(p.done))
	}
}

// Warn writes a line that stays.
func (p *Progress) Warn(text string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.bar != nil {
		_ = p.bar.Clear()
	}
	fmt.Fprintln(p.w, "sverka:", printable(text))
}

// Close takes the bar off the screen.
func (p *Progress) Close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.clear()
}

func (p *Progress) clear() {
	if p.bar != nil {
		_ = p.bar.Clear()
		p.bar = nil
	}
}
