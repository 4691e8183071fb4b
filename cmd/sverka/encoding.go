package main

import (
	"fmt"
	"sync"

	"github.com/spf13/cobra"

	"sverka/internal/charset"
)

// maxGuessWarnings keeps a day of a thousand files in Windows-1251 from filling the screen.
const maxGuessWarnings = 3

// encodingFlag is --encoding.
type encodingFlag struct {
	cmd  *cobra.Command
	name string

	mutex  sync.Mutex
	warned map[string]bool
}

func addEncodingFlag(cmd *cobra.Command, files string) *encodingFlag {
	f := &encodingFlag{cmd: cmd, warned: map[string]bool{}}
	cmd.Flags().StringVar(&f.name, "encoding", "", "`CHARSET` of "+files+", such as windows-1252 (default: Unicode, or else windows-1251)")
	return f
}

func (f *encodingFlag) decoder() (charset.Decoder, error) { return charset.New(f.name, f.warn) }

func (f *encodingFlag) warn(message string) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	if f.warned[message] || len(f.warned) > maxGuessWarnings {
		return
	}
	f.warned[message] = true
	if len(f.warned) > maxGuessWarnings {
		message = "more files are read as Windows-1251, and are not listed"
	}
	fmt.Fprintln(f.cmd.ErrOrStderr(), "sverka:", message)
}
