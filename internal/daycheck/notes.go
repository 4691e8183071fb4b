package daycheck

import (
	"fmt"
	"slices"
	"strings"

	"sverka/internal/protocol"
)

// publicationNotes has a sentence for each part that is not as the day's publication has it.
func publicationNotes(verdict protocol.Verdict, parts []protocol.Part) []string {
	publication := verdict.Published
	if publication == nil {
		return nil
	}
	checksums := map[string]string{}
	for _, part := range parts {
		checksums[part.Location] = part.Checksum
	}
	var notes []string
	published := map[string]bool{}
	for _, part := range publication.Parts {
		published[string(part.Key)] = true
		switch checksum, there := checksums[part.Location]; {
		case !isFileDelivery(part.DeliveryID):
		case !there:
			notes = append(notes, fmt.Sprintf("%s has gone since revision %d was published", part.Location, publication.Revision))
		case checksum != part.Checksum:
			notes = append(notes, fmt.Sprintf("%s has changed since revision %d was published", part.Location, publication.Revision))
		}
	}
	for _, key := range verdict.Received {
		if published[key] {
			continue
		}
		note := fmt.Sprintf("%s has come, and is not in the publication: revision %d was published without it", key, publication.Revision)
		if i := slices.IndexFunc(publication.Waivers, func(w protocol.Waiver) bool { return w.Key == key }); i >= 0 {
			note += fmt.Sprintf(" (waived by %s: %s)", publication.Waivers[i].By, publication.Waivers[i].Reason)
		}
		notes = append(notes, note)
	}
	return notes
}

// withdrawalNotes names the files that do not count.
func withdrawalNotes(found []*contents, withdrawals []protocol.Withdrawal) []string {
	var notes []string
	for _, c := range found {
		if w := withdrawalOf(c, withdrawals); w != nil {
			notes = append(notes, fmt.Sprintf("%s was withdrawn by %s, and does not count until it changes or is restored", c.location, w.By))
		}
	}
	return notes
}

// manifestNote says what became of the manifest of an earlier check, when this one names none.
func manifestNote(stored protocol.Manifest, verdict protocol.Verdict, bySnapshot bool) string {
	if bySnapshot && verdict.SnapshotID != nil && *verdict.SnapshotID != string(stored.SnapshotID) {
		return fmt.Sprintf("the manifest of an earlier check declares the snapshot %s, and was not applied to %s", stored.SnapshotID, *verdict.SnapshotID)
	}
	return fmt.Sprintf("the manifest of an earlier check, for the snapshot %s, still applies; --manifest replaces it, and an operator can withdraw it", stored.SnapshotID)
}

// rosterNotes has a sentence for each thing that the roster file replaced.
func rosterNotes(replaced []protocol.RosterChange) []string {
	var notes []string
	for _, change := range replaced {
		days := "from " + string(change.From)
		switch {
		case change.To == change.From:
			days = "on " + string(change.From)
		case change.To != "":
			days += " to " + string(change.To)
		}
		note := fmt.Sprintf("the roster file replaced the plan for %s %s: it was %s, and is now %s", change.Key, days, duty(change.Was), duty(change.Now))
		if change.EditedBy != "" {
			note += "; that undoes an edit by " + change.EditedBy
		}
		notes = append(notes, note)
	}
	return notes
}

func duty(member *protocol.Member) string {
	if member == nil {
		return "not expected"
	}
	word := "optional"
	if member.IsRequired() {
		word = "required"
	}
	return fmt.Sprintf("%s (%s)", word, ownerName(member.Owner))
}

func ownerName(owner string) string {
	if owner == "" {
		return "no owner"
	}
	return "owner " + owner
}

// waiverNotes says what the verdict leaves out because of a waiver.
func waiverNotes(verdict protocol.Verdict, waivers []protocol.Waiver) []string {
	var notes []string
	for _, w := range waivers {
		if slices.Contains(verdict.OptionalMissing, w.Key) {
			notes = append(notes, fmt.Sprintf("%s is waived by %s: %s", w.Key, w.By, w.Reason))
		}
	}
	if len(verdict.UncheckedTotals) > 0 {
		notes = append(notes, "these totals of the manifest include a waived part, and were not checked: "+strings.Join(verdict.UncheckedTotals, ", "))
	}
	return notes
}
