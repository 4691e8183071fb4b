package rules

import (
	"fmt"
	"slices"

	"sverka/internal/row"
)

// Declared is what a side's catalog says of a column.
type Declared struct {
	Type    row.Type
	Native  string
	NotNull bool
}

// Pair is two columns that stand for each other.
type Pair struct {
	Source Declared
	Target Declared

	// IsKey says that the columns are part of the key.
	IsKey bool
}

// Bound is a pair of columns under their rules.
type Bound struct {
	// Source and Target are nil if no rule is in force.
	Source *Column
	Target *Column

	InForce []Rule
}

// Mistake is a rule that cannot apply to a column.
type Mistake struct {
	Rule   Rule
	Reason string
}

func (m *Mistake) Error() string { return fmt.Sprintf("%s %s", m.Rule.Name, m.Reason) }

// Bind applies rules to a pair of columns. A later rule overrides an earlier one of its name, and a column's own
// override its type's. One of the type's that has no meaning here is passed over; one of its own is a *Mistake.
func Bind(pair Pair, ofType, own []Rule) (Bound, error) {
	b := newBinder(pair)
	b.shared.binding = binding{Pair: pair, OfType: ofType, Own: own}
	var inForce []Rule
	for _, name := range Names {
		rule, isOwn := last(own, name)
		if !isOwn {
			rule, _ = last(ofType, name)
		}
		if !rule.isOn() {
			continue
		}
		reason := b.add(rule, isOwn)
		if reason == "" {
			inForce = append(inForce, rule)
		} else if isOwn {
			return Bound{}, &Mistake{Rule: rule, Reason: reason}
		}
	}
	if len(inForce) == 0 || !b.related {
		return Bound{}, nil
	}
	if err := b.finish(); err != nil {
		return Bound{}, err
	}
	return Bound{Source: &b.source, Target: &b.target, InForce: inForce}, nil
}

func last(rules []Rule, name Name) (Rule, bool) {
	for _, rule := range slices.Backward(rules) {
		if rule.Name == name {
			return rule, true
		}
	}
	return Rule{}, false
}

// binder builds the two columns, a rule at a time.
type binder struct {
	pair    Pair
	source  Column
	target  Column
	shared  *shared
	related bool

	nulls   Rule
	mapping Rule
}

func newBinder(pair Pair) *binder {
	common := row.Common(pair.Source.Type, pair.Target.Type)
	common.Dynamic = false // a rule goes by what a value means, not by how SQLite stores it
	b := &binder{pair: pair, shared: &shared{compareAs: common}, related: row.Related(pair.Source.Type, pair.Target.Type)}
	b.source = Column{shared: b.shared, ReadAs: common, declared: pair.Source, isSource: true}
	b.target = Column{shared: b.shared, ReadAs: common, declared: pair.Target}
	b.source.other = &b.target
	b.target.other = &b.source
	return b
}

// add returns why the rule has no meaning for the pair, or else applies it.
func (b *binder) add(rule Rule, isOwn bool) (reason string) {
	switch rule.Name {
	case NullValues:
		if b.pair.IsKey {
			return "has no meaning in a key, where NULL names no row"
		}
		b.nulls = rule
	case StripNUL, Trim, IgnoreCase:
		return b.addTextRule(rule.Name)
	case Map:
		return b.addMap(rule, isOwn)
	case Unit:
		return b.addUnit(rule)
	case Timezone:
		return b.addTimezone(rule, isOwn)
	case Tolerance, RelativeTolerance:
		return b.addTolerance(rule)
	}
	return ""
}

func (b *binder) needs(what string) string {
	return fmt.Sprintf("needs %s, and the column is %s on the source and %s on the target", what, b.pair.Source.typeName(), b.pair.Target.typeName())
}

func (d Declared) typeName() string {
	if d.Native != "" {
		return d.Native
	}
	return string(d.Type.Kind)
}

// plainType is the column's own type, for reading it with no regard to the other side's.
func (d Declared) plainType() row.Type {
	return row.Type{Kind: d.Type.Kind, Of: d.Type.Of, Notation: d.Type.Notation}
}

func (b *binder) addTextRule(name Name) string {
	kind := b.shared.compareAs.Kind
	hasText := b.pair.Source.Type.Kind.IsText() || b.pair.Target.Type.Kind.IsText() || b.related && kind.IsText()
	if !hasText || kind == row.Bytes {
		return b.needs("text")
	}
	cleaning := &b.shared.cleaning
	cleaning.stripNUL = cleaning.stripNUL || name == StripNUL
	cleaning.trim = cleaning.trim || name == Trim
	cleaning.foldCase = cleaning.foldCase || name == IgnoreCase
	return ""
}

// addMap reads a text column as text, in which "1" and "1.0" are two values, whatever the other side holds.
func (b *binder) addMap(rule Rule, isOwn bool) string {
	target := b.pair.Target
	for _, t := range rule.Translations {
		if !t.To.Null && !holds(target.Type, spellFor(target.Type, t.To).Text) {
			return fmt.Sprintf("gives %.60q, which is no value of the target's %s", t.To.Text, target.typeName())
		}
		if isOwn && !t.From.Null && !holds(b.pair.Source.Type, spellFor(b.pair.Source.Type, t.From).Text) {
			return fmt.Sprintf("takes %.60q, which is no value of the source's %s", t.From.Text, b.pair.Source.typeName())
		}
		if b.pair.IsKey && t.To.Null {
			return "gives NULL, which in a key names no row"
		}
	}
	if !b.related {
		b.shared.compareAs = target.plainType()
	}
	for _, c := range []*Column{&b.source, &b.target} {
		if !b.related || c.declared.Type.Kind.IsText() && !c.ReadAs.Kind.IsText() {
			c.ReadAs = c.declared.plainType()
		}
	}
	b.related = true
	b.mapping = rule
	return ""
}

// holds reports whether text may be a value of a column. It knows only the kinds whose values have a fixed spelling.
func holds(t row.Type, text string) bool {
	switch {
	case t.Lax, text == "NaN", text == "Infinity", text == "-Infinity", text == "infinity", text == "-infinity":
		return true
	case t.Kind.IsNumeric(), t.Kind.IsMoment(), t.Kind == row.Bool, t.Kind == row.Time, t.Kind == row.UUID:
		return row.Spells(row.Type{Kind: t.Kind}, text)
	}
	return true
}

// spellFor lets true and false stand for 1 and 0 in a column of numbers.
func spellFor(t row.Type, v row.Value) row.Value {
	if v.Null || !t.Kind.IsNumeric() {
		return v
	}
	switch row.Canonical(row.Type{Kind: row.Bool}, v).Text {
	case "true":
		return row.Value{Text: "1"}
	case "false":
		return row.Value{Text: "0"}
	}
	return v
}

// addUnit finds the side that counts: one of numbers, or else one that may hold numbers whatever its type says.
func (b *binder) addUnit(rule Rule) string {
	mayCount := func(t row.Type) bool { return t.Kind.IsText() || t.Lax && t.Kind.IsMoment() }
	source := b.pair.Source.Type
	target := b.pair.Target.Type
	counter := &b.source
	if target.Kind.IsNumeric() || !source.Kind.IsNumeric() && (!mayCount(source) || !target.Kind.IsMoment()) {
		counter = &b.target
	}
	counts := counter.declared.Type
	moments := counter.other.declared.Type
	isTimeAsText := counts.Kind.IsNumeric() && moments.Kind.IsText()
	if !counts.Kind.IsNumeric() && !mayCount(counts) || !moments.Kind.IsMoment() && !isTimeAsText {
		return b.needs("a number on one side and a date or a time on the other")
	}
	b.shared.compareAs = row.Type{Kind: row.Timestamp}
	if moments.Kind == row.Instant {
		b.shared.compareAs.Kind = row.Instant
	}
	counter.ReadAs = row.Type{Kind: row.Number}
	counter.counts = true
	counter.other.ReadAs = b.shared.compareAs
	b.shared.hasUnit = true
	b.shared.unitDigits, _ = parseUnit(rule.Setting)
	b.related = true
	return ""
}

// addTimezone finds the side with the wall clock. Where both have one, the column's own rule takes the target's for UTC.
func (b *binder) addTimezone(rule Rule, isOwn bool) string {
	isInstant := func(c *Column) bool { return c.counts || c.declared.Type.Kind == row.Instant }
	kind := b.shared.compareAs.Kind
	switch {
	case kind != row.Timestamp && kind != row.Instant, isInstant(&b.source) && isInstant(&b.target):
		return b.needs("a time with no zone")
	case isInstant(&b.source):
		b.target.isWallClock = true
	case isInstant(&b.target), isOwn && b.pair.Target.Type.Kind != row.Date:
		b.source.isWallClock = true
	default:
		return b.needs("a time with a zone on one side")
	}
	b.shared.zone, _ = parseZone(rule.Setting)
	return ""
}

func (b *binder) addTolerance(rule Rule) string {
	kind := b.shared.compareAs.Kind
	isTime := kind.IsMoment() || kind == row.Time
	far, _ := parseTolerance(rule.Setting)
	switch {
	case !kind.IsNumeric() && rule.Name == RelativeTolerance:
		return b.needs("numbers")
	case !kind.IsNumeric() && !isTime:
		return b.needs("numbers or times")
	case b.pair.IsKey:
		return "has no meaning in a key: a row is found by its very key, not by one that is near"
	case rule.Name == RelativeTolerance:
		b.shared.ratio, _ = parseRatio(rule.Setting)
	case isTime && !far.isTime:
		return "of a time needs a unit, such as 1ms or 2s"
	case !isTime && far.isTime:
		return "of a number takes no unit of time"
	default:
		b.shared.tolerance = far.size
	}
	return ""
}

// finish works out what depends on the types, which any rule may have changed.
func (b *binder) finish() error {
	for _, c := range []*Column{&b.source, &b.target} {
		c.converts = !c.ReadAs.Equal(b.shared.compareAs)
		c.setNulls(b.nulls.Values)
	}
	b.shared.grids = gridsFor(b.shared)
	b.source.translations = map[string]translation{}
	for _, t := range b.mapping.Translations {
		from := string(b.source.cleanedField(spellFor(b.source.ReadAs, t.From)))
		to := spellFor(b.pair.Target.Type, t.To)
		field := b.target.Field(to)
		if earlier, twice := b.source.translations[from]; twice && string(earlier.field) != string(field) {
			return &Mistake{Rule: b.mapping, Reason: fmt.Sprintf("translates %.60q in two ways", t.From.Text)}
		}
		b.source.translations[from] = translation{value: to, field: field}
	}
	return nil
}

// CheckForType returns the first of some rules that no column of a type could take, or nil.
func CheckForType(typeName string, rules []Rule) *Mistake {
	_, hasUnit := last(rules, Unit)
	isText := typeName == "text"
	isNumber := (typeName == "number" || typeName == "float") && !hasUnit
	for _, rule := range rules {
		far, _ := parseTolerance(rule.Setting)
		var reason string
		switch {
		case !rule.isOn():
		case (rule.Name == StripNUL || rule.Name == Trim || rule.Name == IgnoreCase) && !isText,
			rule.IsTolerance() && isText,
			(rule.Name == Timezone || rule.Name == Unit) && typeName == "time",
			rule.Name == Timezone && isNumber,
			rule.Name == RelativeTolerance && !isNumber:
			reason = "has no meaning for the type " + typeName
		case rule.Name == Tolerance && isNumber && far.isTime:
			reason = "of a number takes no unit of time"
		case rule.Name == Tolerance && !isNumber && !far.isTime:
			reason = "of a time needs a unit, such as 1ms or 2s"
		}
		if reason != "" {
			return &Mistake{Rule: rule, Reason: reason}
		}
	}
	return nil
}
