// Package spool keeps a scan's keys and row hashes on disk by bucket, so that the broker's questions about a table
// can be answered without reading it again or holding it in memory.
package spool

import (
	"fmt"
	"os"
	"sync/atomic"
)

// File is a private temporary file that the tables of one audit share.
type File struct {
	file *os.File
	size atomic.Int64
}

// extent is a run of whole records in the file.
type extent struct {
	offset int64
	length int
}

// Create makes the file in the system's temporary folder.
func Create() (*File, error) {
	file, err := os.CreateTemp("", "sverka-spool-")
	if err != nil {
		return nil, fmt.Errorf("make a temporary file (TMPDIR names another folder): %w", err)
	}
	// Without a name it cannot outlive even a kill -9. Windows refuses this, and Close removes it there.
	_ = os.Remove(file.Name())
	return &File{file: file}, nil
}

// Close frees the file's space.
func (f *File) Close() {
	_ = f.file.Close()
	_ = os.Remove(f.file.Name())
}

// append is safe for concurrent use.
func (f *File) append(data []byte) (offset int64, err error) {
	offset = f.size.Add(int64(len(data))) - int64(len(data))
	if _, err := f.file.WriteAt(data, offset); err != nil {
		return 0, fmt.Errorf("write the temporary file (TMPDIR names another folder): %w", err)
	}
	return offset, nil
}

func (f *File) read(e extent, buffer []byte) ([]byte, error) {
	if cap(buffer) < e.length {
		buffer = make([]byte, e.length)
	}
	buffer = buffer[:e.length]
	if _, err := f.file.ReadAt(buffer, e.offset); err != nil {
		return nil, fmt.Errorf("read the temporary file: %w", err)
	}
	return buffer, nil
}
