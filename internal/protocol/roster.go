package protocol

import (
	"cmp"
	"slices"
)

// Member is one key that a roster expects.
type Member struct {
	Key             Text   `json:"key" example:"store_001"`
	Owner           string `json:"owner,omitempty" example:"north-team"`
	Required        *bool  `json:"required,omitempty" doc:"True by default."`
	DeadlineMinutes *int32 `json:"deadline_minutes,omitempty" doc:"In place of the dataset's."`
}

// IsRequired is Required with its default filled in.
func (m Member) IsRequired() bool { return m.Required == nil || *m.Required }

// Validate checks every field.
func (m Member) Validate() error {
	return cmp.Or(CheckName("key", m.Key), CheckText("owner", m.Owner), checkDeadline("deadline_minutes", m.DeadlineMinutes))
}

// MaxMembers bounds a roster, which every verdict of its days repeats.
const MaxMembers = 100_000

// Roster is a snapshot of the expected keys. In an answer, no EffectiveFrom means "since ever".
type Roster struct {
	EffectiveFrom Date     `json:"effective_from,omitempty" example:"2026-09-15"`
	Members       []Member `json:"members" maxItems:"100000"`
}

// Validate refuses a roster that names a key twice, since the two entries could disagree.
func (r Roster) Validate() error {
	if r.Members == nil {
		return Invalid("members is required")
	}
	return cmp.Or(r.EffectiveFrom.checkOptional("effective_from"), checkMembers(r.Members))
}

func checkMembers(members []Member) error {
	if len(members) > MaxMembers {
		return Invalid("%s has %d entries; the limit is %d", "members", len(members), MaxMembers)
	}
	seen := make(map[Text]bool, len(members))
	for i, m := range members {
		if err := m.Validate(); err != nil {
			return Invalid("members[%d].%v", i, err)
		}
		if seen[m.Key] {
			return Invalid("members[%d].key %q is listed twice", i, m.Key)
		}
		seen[m.Key] = true
	}
	return nil
}

// RosterAction is what an edit does to its keys.
type RosterAction string

// The actions of an edit.
const (
	RosterAdd    RosterAction = "add"
	RosterUpdate RosterAction = "update"
	RosterRemove RosterAction = "remove"
)

// RosterEdit is the body of POST …/roster/edits. It holds from its date until the key's own next change.
type RosterEdit struct {
	Action        RosterAction `json:"action" enum:"add,update,remove"`
	EffectiveFrom Date         `json:"effective_from,omitempty" example:"2026-09-15" doc:"Today by default."`
	Members       []Member     `json:"members" maxItems:"100000" doc:"To remove one, its key is enough."`
	Was           *Member      `json:"was,omitempty" doc:"For an update of one key, the member as the editor saw it. Only the fields that differ from it are written, and not over another's edit."`
}

// Validate checks every field.
func (e RosterEdit) Validate() error {
	switch {
	case !slices.Contains([]RosterAction{RosterAdd, RosterUpdate, RosterRemove}, e.Action):
		return Invalid("action must be %s, %s or %s", RosterAdd, RosterUpdate, RosterRemove)
	case len(e.Members) == 0:
		return Invalid("members is required")
	case e.Was != nil && (e.Action != RosterUpdate || len(e.Members) > 1 || e.Was.Key != e.Members[0].Key):
		return Invalid("was goes only with an update of that one key")
	}
	return cmp.Or(e.EffectiveFrom.checkOptional("effective_from"), checkMembers(e.Members))
}

// RosterChange sets a key's terms on some days beside what they were.
type RosterChange struct {
	Key      string  `json:"key" example:"store_001"`
	From     Date    `json:"from" example:"2026-09-28"`
	To       Date    `json:"to,omitempty" example:"2026-09-30" doc:"In what a plan replaced, the last day concerned, if there is one."`
	Was      *Member `json:"was" doc:"Null if the key was not on the roster."`
	Now      *Member `json:"now" doc:"Null if it no longer is."`
	EditedBy string  `json:"edited_by,omitempty" example:"operator" doc:"Who last edited this key by itself."`
}

// RosterOutlook is the roster of one day, with every change after it.
type RosterOutlook struct {
	Date    Date           `json:"date" example:"2026-09-15"`
	Members []Member       `json:"members" doc:"By key."`
	Ahead   []RosterChange `json:"ahead" doc:"By date, then by key."`
}

// RosterPeriod is a member with the first and the last day that it owes a part. Either may be absent.
type RosterPeriod struct {
	Member Member `json:"member"`
	From   Date   `json:"from,omitempty" example:"2026-09-01"`
	To     Date   `json:"to,omitempty" example:"2026-12-31"`
}

// Covers says that the member owes a part on the day.
func (p RosterPeriod) Covers(day Date) bool { return p.From <= day && day <= cmp.Or(p.To, LastDate) }

// Overlaps says that the two periods share a day.
func (p RosterPeriod) Overlaps(other RosterPeriod) bool {
	return p.Covers(other.From) || other.Covers(p.From)
}

// RosterPlan is the body of PUT …/roster/plan: the roster of every day in a range, in place of all that was planned there.
type RosterPlan struct {
	EffectiveFrom Date           `json:"effective_from" example:"2026-09-15" doc:"A dataset's first plan holds for all days instead."`
	EffectiveTo   Date           `json:"effective_to,omitempty" example:"2026-12-31" doc:"No end by default."`
	Periods       []RosterPeriod `json:"periods" maxItems:"100000" doc:"A member without deadline_minutes keeps the one that it has."`
}

// Validate refuses two periods of one key that share a day, since they could disagree.
func (p RosterPlan) Validate() error {
	if p.Periods == nil {
		return Invalid("%s is required", "periods")
	}
	byKey := make(map[Text][]RosterPeriod, len(p.Periods))
	for i, period := range p.Periods {
		if err := cmp.Or(period.Member.Validate(), checkRange("from", period.From, "to", period.To)); err != nil {
			return Invalid("periods[%d].%v", i, err)
		}
		key := period.Member.Key
		if slices.ContainsFunc(byKey[key], period.Overlaps) {
			return Invalid("periods[%d] shares days with an earlier period of %q", i, key)
		}
		byKey[key] = append(byKey[key], period)
	}
	_, noStart := p.EffectiveFrom.Parse("effective_from")
	return cmp.Or(noStart, checkRange("effective_from", p.EffectiveFrom, "effective_to", p.EffectiveTo))
}

func checkRange(firstField string, first Date, lastField string, last Date) error {
	if err := cmp.Or(first.checkOptional(firstField), last.checkOptional(lastField)); err != nil {
		return err
	}
	if last != "" && last < first {
		return Invalid("%s cannot be before %s", lastField, firstField)
	}
	return nil
}

// PlanOutcome says what storing a plan does.
type PlanOutcome struct {
	Differs  bool           `json:"differs" doc:"The plan is not what the dataset had."`
	Replaced []RosterChange `json:"replaced" doc:"By date, then by key. Days that had no roster are left out."`
}
