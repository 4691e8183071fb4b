package protocol

import "time"

// LinkInfo is a link and its settings, as one flat object.
type LinkInfo struct {
	LinkKey
	Settings
	Version         string   `json:"version" doc:"Of the settings. A patch that carries it as expected_version is refused if they have changed."`
	UnknownEntities []string `json:"unknown_entities,omitempty" doc:"Names in entities that no report has named, so that they protect nothing yet. Not in the list of links."`
}

// SettingsPreview says what a patch of the settings would do.
type SettingsPreview struct {
	Change string `json:"change" example:"extra: manual → delete" doc:"As the log would have it. Empty if the patch changes nothing."`
	// Writes counts the rows that would become due.
	Writes
	UnknownEntities []string `json:"unknown_entities,omitempty"`
	Version         string   `json:"version" doc:"As the patch's expected_version, it also refuses the patch if these counts have changed."`
}

// ActorKind tells a user of the console from the holder of a token. The two may have one name.
type ActorKind string

// The kinds of actor.
const (
	ActorUser  ActorKind = "user"
	ActorToken ActorKind = "token"
)

// Actor is who made a change.
type Actor struct {
	Name string
	Kind ActorKind
}

// LinkLogEntry says who changed what on a link.
type LinkLogEntry struct {
	At         time.Time `json:"at"`
	Actor      string    `json:"actor" example:"night-shift"`
	ActorKind  ActorKind `json:"actor_kind,omitempty" enum:"user,token" doc:"Absent in entries from before it was recorded."`
	Action     string    `json:"action" example:"settings"`
	Detail     string    `json:"detail" example:"extra: \"manual\" → \"delete\""`
	DecisionID string    `json:"decision_id,omitempty" doc:"For GET /reconcile/decisions/{id}/discrepancies."`
}
