package unlike

import "strconv"

// tableSteps draw a table, in this order.
var tableSteps = []func(*Case, *table){drawKeys, drawSharing, drawColumns, drawRules, drawFilter, drawReference, drawNames, drawRows, drawSpellings}

// addShared adds a column that both sides have, each in a type of its own.
func (c *Case) addShared(t *table, name string, m *meaning) *column {
	added := &column{name: name, meaning: m, types: [2]string{pick(c, m.types...), pick(c, m.types...)}}
	t.columns = append(t.columns, added)
	return added
}

// addPlain adds an integer that both sides have, and that any engine's filter can ask about.
func (t *table) addPlain(name string) {
	t.columns = append(t.columns, &column{name: name, meaning: integer, types: [2]string{"integer", "integer"}})
}

func (t *table) addTargetOnly(name string, m *meaning, sqlType, fallback string) {
	t.columns = append(t.columns, &column{name: name, meaning: m, types: [2]string{Target: sqlType}, fallback: fallback})
}

func drawKeys(c *Case, t *table) {
	t.identity = pick(c, []string{"id"}, []string{"id"}, []string{"id", "line"})
	for _, name := range t.identity {
		c.addShared(t, name, pick(c, keyMeanings...))
	}
	t.addPlain("n") // numbers the identities
	t.keyed = !c.oneIn(4)
	t.targetKey = pick(c, sameKey, sameKey, sameKey, surrogateUnique, surrogateOnly, noKey)
	if !t.keyed && t.targetKey == surrogateUnique {
		t.targetKey = surrogateOnly
	}
	if t.targetKey == surrogateUnique || t.targetKey == surrogateOnly {
		t.addTargetOnly("serial_id", integer, "{serial}", "")
	}
}

func drawSharing(c *Case, t *table) {
	t.sharing = pick(c, unshared, byConstant, byConstant, byFilter, softDeleting, withHistory, marking)
	switch t.sharing {
	case byConstant:
		t.addTargetOnly("shop", integer, "integer", "")
	case byFilter:
		t.addTargetOnly("shop", integer, "integer", ownShop)
	case softDeleting, marking:
		t.addTargetOnly("gone", integer, "integer", "0")
	case withHistory:
		t.addTargetOnly("gone", integer, "integer", "0")
		t.addTargetOnly("revision", integer, "integer", "0")
	case unshared:
	}
}

func drawColumns(c *Case, t *table) {
	for i := range 1 + c.random.IntN(4) {
		c.addShared(t, "c"+strconv.Itoa(i), pick(c, allMeanings...)).payload = true
	}
	if c.oneIn(2) {
		t.addTargetOnly("note", text, "varchar(40)", "new")
	}
	if c.oneIn(4) {
		t.columns = append(t.columns, &column{name: "secret", meaning: text, types: [2]string{Source: "varchar(40)"}, payload: true})
	}
}

func drawFilter(c *Case, t *table) {
	t.filtered = c.oneIn(2)
	if t.filtered {
		t.addPlain("region")
	}
	t.partitioned = c.oneIn(4)
	if t.partitioned {
		t.addPlain("parity")
	}
}

func drawReference(c *Case, t *table) {
	if len(c.tables) == 0 {
		return
	}
	parent := pick(c, c.tables...)
	if !parent.keyed || len(parent.identity) > 1 || parent.column("id").rule != nil || t.sharing == marking {
		return
	}
	id := parent.column("id")
	t.parent = parent
	t.columns = append(t.columns, &column{name: "parent_id", meaning: id.meaning, types: id.types})
	enforceable := parent.targetUnique() != nil && parent.sharing != withHistory && (t.hasShop() || !parent.hasShop())
	t.foreignKey = [2]bool{!c.oneIn(4), enforceable && !c.oneIn(4)}
}

func drawNames(c *Case, t *table) {
	if c.oneIn(4) {
		t.names[Target] = "copy_of_" + t.names[Source]
	}
	if c.oneIn(4) {
		t.column("c0").targetName = "renamed"
	}
}
