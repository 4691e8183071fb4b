package web

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/labstack/echo/v4"

	"sverka/internal/protocol"
)

func (h console) discrepancy(c echo.Context, key protocol.LinkKey) error {
	detail, err := h.OpenDiscrepancy(contextOf(c), c.Param("id"))
	if err != nil {
		return err
	}
	activity, err := h.Runs.Activity(contextOf(c), key)
	if err != nil {
		return err
	}
	return render(c, discrepancyPage(key, detail, activity.Agents))
}

func (h console) requestBodies(c echo.Context, key protocol.LinkKey) error {
	page := discrepancyAt(c.Param("id"))
	if _, err := h.Reconcile.RequestBodies(contextOf(c), protocol.BodyRequest{IDs: []string{c.Param("id")}}); err != nil {
		return sendBack(c, err, page, func() error { return h.discrepancy(c, key) })
	}
	return done(c, page, "done.bodies")
}

// objectName is what people call the object, or else what is at fault.
func objectName(d protocol.Discrepancy) string {
	return cmp.Or(valueOf(d.Label), valueOf(d.SourceUID), d.PartitionID)
}

func summaryOf(ctx context.Context, d protocol.Discrepancy) string {
	if d.Details.Replaced {
		return t(ctx, "discrepancy.replaced")
	}
	if d.Status == protocol.DiscrepancyResolved {
		return t(ctx, "discrepancy.resolved")
	}
	return word(ctx, "kind_about", d.Kind)
}

var fromPointer = strings.NewReplacer("/", " › ", "~1", "/", "~0", "~")

// fieldName spells a JSON Pointer for people.
func fieldName(pointer string) string { return fromPointer.Replace(strings.TrimPrefix(pointer, "/")) }

// decidable says whether an operator's word could change what happens to d.
func decidable(d protocol.Discrepancy) bool {
	return d.Status != protocol.DiscrepancyResolved && slices.Contains(decidableKinds, d.Kind)
}
