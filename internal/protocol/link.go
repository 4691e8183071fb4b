package protocol

import "time"

// LinkInfo is a link and its settings, as one flat object.
type LinkInfo struct {
	LinkKey
	Settings
}

// LinkLogEntry says who changed what on a link.
type LinkLogEntry struct {
	At     time.Time `json:"at"`
	Actor  string    `json:"actor" example:"night-shift"`
	Action string    `json:"action" example:"settings"`
	Detail string    `json:"detail" example:"extra: \"manual\" → \"delete\""`
}
