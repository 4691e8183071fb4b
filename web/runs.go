package web

import (
	"bytes"
	"context"
	"mime"
	"net/http"

	"github.com/labstack/echo/v4"

	"sverka/internal/protocol"
	"sverka/web/report"
)

func runAt(key protocol.LinkKey, id string) address { return linkAt("/run", key).with("id", id) }

func (h console) runs(c echo.Context, key protocol.LinkKey) error {
	if _, err := h.Links.Get(contextOf(c), key); err != nil {
		return err
	}
	filter := protocol.RunFilter{LinkKey: key, Outcome: protocol.RunOutcome(c.QueryParam("outcome")), Brief: true}
	page, err := h.Runs.List(contextOf(c), protocol.RunQuery{RunFilter: filter, Paging: paging(c)})
	if err != nil {
		return err
	}
	return render(c, runsPage(key, page))
}

// onRun gives the handler the run that the URL names, if it is one of the link's.
func (h console) onRun(next func(echo.Context, *protocol.Run) error) echo.HandlerFunc {
	return onLink(func(c echo.Context, key protocol.LinkKey) error {
		run, err := h.Runs.Get(contextOf(c), c.QueryParam("id"))
		if err != nil {
			return err
		}
		if run.LinkKey != key {
			return echo.ErrNotFound
		}
		return next(c, &run)
	})
}

func showRun(c echo.Context, run *protocol.Run) error {
	return render(c, runPage(run, report.Compose(run, visitOf(contextOf(c)).locale)))
}

// downloadReport sends the file that --report writes, in the visitor's language.
func downloadReport(c echo.Context, run *protocol.Run) error {
	name := "sverka-" + run.ID + "." + c.QueryParam("format")
	format, known := report.FormatOf(name)
	if !known {
		return echo.ErrNotFound
	}
	var file bytes.Buffer
	if err := report.Write(&file, format, run, visitOf(contextOf(c)).locale); err != nil {
		return err
	}
	c.Response().Header().Set(echo.HeaderContentDisposition, mime.FormatMediaType("attachment", map[string]string{"filename": name}))
	return c.Blob(http.StatusOK, format.ContentType(), file.Bytes())
}

// outcomeOf has words of its own for a run that only writes, whose "equal" says nothing of the two sides.
func outcomeOf(run *protocol.Run) string {
	switch {
	case run.Compares():
	case run.Outcome == protocol.RunEqual:
		return "written"
	case run.Outcome == protocol.RunDiffers:
		return "refused"
	}
	return string(run.Outcome)
}

func durationOf(ctx context.Context, run *protocol.Run) string {
	if run.EndedAt == nil {
		return "—"
	}
	return visitOf(ctx).locale.Duration(run.EndedAt.Sub(run.StartedAt))
}

func differencesOf(ctx context.Context, run *protocol.Run) string {
	if !run.Compares() || run.Totals.Tables == 0 || run.Outcome.BrokeOff() && run.Totals.Differences == 0 {
		return "—"
	}
	return num(ctx, run.Totals.Differences)
}

func writtenBy(ctx context.Context, run *protocol.Run) string {
	switch {
	case !run.KnowsApplied():
		return t(ctx, "runs.unknown")
	case run.InDoubt > 0:
		return num(ctx, run.Applied) + "–" + num(ctx, run.Applied+run.InDoubt)
	}
	return num(ctx, run.Applied)
}
