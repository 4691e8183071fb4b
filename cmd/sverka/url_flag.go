package main

import "fmt"

// urlFlag is a flag that names a database. A plain flag would keep the last of two values and say nothing.
type urlFlag struct {
	url   string
	given int
}

// Set never fails, since pflag would quote the URL, password and all, in the error.
func (f *urlFlag) Set(url string) error {
	f.url = url
	f.given++
	return nil
}

func (f *urlFlag) String() string { return f.url }

func (*urlFlag) Type() string { return "string" }

func (f *urlFlag) checkGivenOnce(name string) error {
	if f.given > 1 {
		return fmt.Errorf("%s is given %d times, and a run has only one; start a run for each pair of databases", name, f.given)
	}
	return nil
}
