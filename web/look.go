package web

// look is how a state is drawn. A state always has its icon and its word, so colour is never the only sign.
type look struct{ tone, icon string }

// looks is keyed by the id of the state's word. Any other state is plain.
var looks = map[string]look{
	"standing.equal":     {"ok", "equal"},
	"standing.near":      {"ok", "near"},
	"standing.qualified": {"ok", "near"},
	"standing.unequal":   {"bad", "unequal"},
	"standing.unknown":   {"wait", "ask"},

	"table_state.equal":     {"ok", "equal"},
	"table_state.qualified": {"ok", "near"},
	"table_state.accepted":  {"idle", "near"},
	"table_state.partly":    {"wait", "ask"},
	"table_state.differs":   {"bad", "unequal"},
	"table_state.failed":    {"warn", "warn"},

	"outcome.running":     {"wait", "wait"},
	"outcome.equal":       {"ok", "ok"},
	"outcome.written":     {"ok", "ok"},
	"outcome.differs":     {"warn", "unequal"},
	"outcome.refused":     {"warn", "warn"},
	"outcome.failed":      {"bad", "bad"},
	"outcome.interrupted": {"bad", "warn"},

	"agents.connected": {"ok", "ok"},
	"agent.connected":  {"ok", "ok"},
	"agent.troubled":   {"bad", "warn"},
	"agent.stopped":    {"warn", "hollow"},
	"agent.silent":     {"warn", "wait"},

	"state.match":       {"ok", "equal"},
	"state.mismatch":    {"bad", "unequal"},
	"state.waiting":     {"wait", "wait"},
	"state.needs_items": {"wait", "again"},
	"state.overdue":     {"warn", "wait"},
	"state.error":       {"warn", "warn"},

	"kind.missing":            {"bad", "hollow"},
	"kind.extra":              {"ask", "plus"},
	"kind.version_mismatch":   {"warn", "unequal"},
	"kind.body_mismatch":      {"warn", "unequal"},
	"kind.ref_broken":         {"bad", "bad"},
	"kind.duplicate":          {"warn", "twice"},
	"kind.partition_mismatch": {"wait", "folder"},
	"kind.report_error":       {"bad", "warn"},

	"action.actualize": {"wait", "next"},
	"action.repair":    {"wait", "again"},
	"action.delete":    {"bad", "trash"},
	"action.decide":    {"ask", "ask"},

	"status.open":     {"warn", "hollow"},
	"status.accepted": {"idle", "near"},
	"status.resolved": {"ok", "ok"},

	"packet_status.open":      {"wait", "hollow"},
	"packet_status.ready":     {"wait", "next"},
	"packet_status.delivered": {"ok", "ok"},
	"packet_status.partial":   {"warn", "warn"},
	"packet_status.failed":    {"bad", "bad"},

	"object.missing":       {"warn", "hollow"},
	"object.present":       {"idle", "equal"},
	"object.assumed":       {"idle", "ask"},
	"object.stopped":       {"warn", "idle"},
	"object.applied_later": {"ok", "again"},
	"object.unavailable":   {"bad", "hollow"},
	"object.queued":        {"wait", "wait"},
	"object.applied":       {"ok", "ok"},
	"object.held":          {"ask", "ask"},
	"object.blocked":       {"warn", "warn"},
	"object.failed":        {"bad", "bad"},

	"key.received":   {"ok", "ok"},
	"key.empty":      {"ok", "hollow"},
	"key.missing":    {"wait", "wait"},
	"key.late":       {"bad", "bad"},
	"key.stale":      {"warn", "back"},
	"key.duplicate":  {"warn", "twice"},
	"key.extra":      {"ask", "plus"},
	"key.problem":    {"warn", "warn"},
	"key.unrecorded": {"idle", "ask"},
	"key.waived":     {"idle", "near"},

	"day_state.published":        {"ok", "flag"},
	"day_state.published_waived": {"warn", "near"},
	"day_state.roster_changed":   {"ask", "user"},
	"day_state.check_failed":     {"ask", "warn"},
	"day_state.ready_waived":     {"ok", "near"},
	"day_state.mixed":            {"warn", "back"},
	"day_state.pruned":           {"idle", "trash"},
	"day_state.before_start":     {"idle", "next"},
	"day_state.changed":          {"ask", "again"},
	"day_state.ready":            {"ok", "ok"},
	"day_state.expected":         {"wait", "wait"},
	"day_state.blocked":          {"warn", "warn"},
	"day_state.late":             {"bad", "bad"},
	"day_state.absent":           {"bad", "hollow"},

	"delivery.writing": {"wait", "wait"},
	"delivery.failed":  {"bad", "bad"},
}

func lookOf[V ~string](group string, value V) look {
	if found, ok := looks[group+"."+string(value)]; ok {
		return found
	}
	return look{"idle", "idle"}
}

// share is one state's part of a bar or a row of counts.
type share struct {
	id    string // of the state's word
	look  look
	count int64
	href  address
}

// sharesOf lists the states that occur, in the given order. Each leads to list, narrowed by the parameter to that state.
func sharesOf[V ~string, N integer](group string, order []V, counts map[V]N, list address, parameter string) []share {
	var shares []share
	for _, value := range order {
		if count := int64(counts[value]); count > 0 {
			shares = append(shares, share{group + "." + string(value), lookOf(group, value), count, list.narrowed(parameter, string(value))})
		}
	}
	return shares
}

// segment is a share's place on a bar that is 1,000 wide.
type segment struct {
	tone     string
	x, width int64
}

// segmentsOf gives every share a least width, so that one bad partition in a million stays visible.
func segmentsOf(shares []share) []segment {
	const whole, least = 1000, 12
	var total, x int64
	for _, s := range shares {
		total += s.count
	}
	segments := make([]segment, len(shares))
	for i, s := range shares {
		width := least + s.count*(whole-least*int64(len(shares)))/total
		if i == len(shares)-1 {
			width = whole - x
		}
		segments[i] = segment{s.look.tone, x, width}
		x += width
	}
	return segments
}
