package report

import (
	"encoding/xml"
	"io"
	"slices"
	"strings"
	"time"

	"sverka/internal/protocol"
)

type testSuites struct {
	XMLName xml.Name  `xml:"testsuites"`
	Suite   testSuite `xml:"testsuite"`
}

type testSuite struct {
	Name       string     `xml:"name,attr"`
	ID         string     `xml:"id,attr"`
	Timestamp  string     `xml:"timestamp,attr"`
	Seconds    float64    `xml:"time,attr"`
	Tests      int        `xml:"tests,attr"`
	Failures   int        `xml:"failures,attr"`
	Errors     int        `xml:"errors,attr"`
	Skipped    int        `xml:"skipped,attr"`
	Properties []property `xml:"properties>property"`
	Cases      []testCase `xml:"testcase"`
	Output     string     `xml:"system-out"`
}

type property struct {
	Name  string `xml:"name,attr"`
	Value string `xml:"value,attr"`
}

type testCase struct {
	Name    string   `xml:"name,attr"`
	Class   string   `xml:"classname,attr"`
	Failure *finding `xml:"failure"`
	Error   *finding `xml:"error"`
	Skipped *finding `xml:"skipped"`
	Output  string   `xml:"system-out,omitempty"`
}

type finding struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// writeJUnit gives a test case for each table. A run that is not equal never looks green: if no table says so, it gets a case
// of its own.
func writeJUnit(w io.Writer, a *author) error {
	run := a.run
	suite := testSuite{Name: "sverka " + run.Command, ID: run.ID, Timestamp: run.StartedAt.UTC().Format(time.RFC3339)}
	if run.EndedAt != nil {
		suite.Seconds = run.EndedAt.Sub(run.StartedAt).Seconds()
	}
	for _, fact := range a.facts().Rows {
		suite.Properties = append(suite.Properties, property{Name: fact[0].Text, Value: fact[1].Text})
	}
	summary := strings.Join(a.summary(), "\n")
	suite.Output = a.verdict() + "\n" + summary + "\n"
	for _, s := range []Section{a.notCompared(), a.written(), a.accepted()} {
		if len(s.Parts) > 0 {
			suite.Output += "\n" + s.Title + "\n" + plainText(s.Parts)
		}
	}

	for _, t := range run.Tables {
		suite.add(a.testCase(&t))
	}
	unfinished := run.Outcome != protocol.RunEqual && run.Outcome != protocol.RunDiffers
	own := testCase{Name: suite.Name, Class: "sverka"}
	if unfinished && suite.Errors == 0 {
		own.Error = &finding{Message: a.verdict(), Text: summary}
		suite.add(own)
	} else if run.Outcome == protocol.RunDiffers && suite.Failures == 0 {
		own.Failure = &finding{Message: a.verdict(), Text: summary}
		suite.add(own)
	}

	encoded, err := xml.MarshalIndent(testSuites{Suite: suite}, "", "  ")
	if err != nil {
		return err
	}
	_, err = w.Write(slices.Concat([]byte(xml.Header), encoded, []byte("\n")))
	return err
}

func (s *testSuite) add(c testCase) {
	s.Cases = append(s.Cases, c)
	s.Tests++
	switch {
	case c.Error != nil:
		s.Errors++
	case c.Failure != nil:
		s.Failures++
	case c.Skipped != nil:
		s.Skipped++
	}
}

func (a *author) testCase(t *protocol.TableResult) testCase {
	c := testCase{Name: t.Entity, Class: "sverka"}
	for _, o := range a.omissionsOf(t) {
		c.Output += o.what + ": " + o.detail.Text + "\n"
	}
	switch {
	case t.Error != "":
		c.Error = &finding{Message: a.message(t.Error)}
	case t.Unaudited:
		c.Skipped = &finding{Message: a.state(t)}
	case t.Differences() > 0:
		c.Failure = &finding{Message: a.count("differences", t.Differences()), Text: plainText(a.differencesOf(t))}
	}
	return c
}

func plainText(parts []Part) string {
	var lines []string
	for _, p := range parts {
		lines = append(lines, p.Lines...)
		if len(p.Grid.Rows) == 0 {
			continue
		}
		for _, row := range slices.Concat([][]Cell{p.Grid.Head}, p.Grid.Rows) {
			texts := make([]string, len(row))
			for i, c := range row {
				texts[i] = c.Text
			}
			lines = append(lines, strings.Join(texts, " | "))
		}
	}
	return strings.Join(lines, "\n") + "\n"
}
