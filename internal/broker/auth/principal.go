package auth

import (
	"slices"

	"sverka/internal/protocol"
)

// Principal is whoever made a request. The zero value may do nothing.
type Principal struct {
	Name string
	protocol.Grant

	// IsUser tells a user of the console from the holder of a token.
	IsUser bool
}

// Actor returns p as a link's log names it.
func (p Principal) Actor() protocol.Actor {
	if p.IsUser {
		return protocol.Actor{Name: p.Name, Kind: protocol.ActorUser}
	}
	return protocol.Actor{Name: p.Name, Kind: protocol.ActorToken}
}

// LinkReaders are the roles that may read links.
func LinkReaders() []protocol.Role {
	return []protocol.Role{protocol.RoleViewer, protocol.RoleSource, protocol.RoleTarget, protocol.RoleOperator}
}

// DatasetReaders are the roles that may read datasets.
func DatasetReaders() []protocol.Role { return append(LinkReaders(), protocol.RoleProducer) }

// May says whether p has one of the roles. An admin has them all.
func (p Principal) May(roles ...protocol.Role) bool {
	return slices.ContainsFunc(p.Roles, func(own protocol.Role) bool {
		return own == protocol.RoleAdmin || slices.Contains(roles, own)
	})
}

// Unscoped says that p's grant names no link and no dataset, and so holds everywhere.
func (p Principal) Unscoped() bool { return !p.namesLinks() && p.Dataset == "" }

// MayLink says whether the link is within p's scope.
func (p Principal) MayLink(key protocol.LinkKey) bool {
	within, ok := p.LinkScope()
	return ok && admits(within.SourceID, key.SourceID) && admits(within.TargetID, key.Link().TargetID)
}

// MayDataset says whether the dataset is within p's scope.
func (p Principal) MayDataset(name string) bool {
	only, ok := p.DatasetScope()
	return ok && admits(only, name)
}

// LinkScope narrows a list of links: an empty name admits any. ok is false if p may see no link.
func (p Principal) LinkScope() (within protocol.LinkKey, ok bool) {
	return protocol.LinkKey{SourceID: p.SourceID, TargetID: p.TargetID}, p.Unscoped() || p.namesLinks()
}

// DatasetScope narrows a list of datasets: an empty name admits any. ok is false if p may see no dataset.
func (p Principal) DatasetScope() (only string, ok bool) {
	return p.Dataset, p.Unscoped() || p.Dataset != ""
}

// Require is May as a 403 problem.
func (p Principal) Require(roles ...protocol.Role) error {
	switch {
	case p.May(roles...):
		return nil
	case len(roles) == 1:
		return protocol.Forbidden("this needs the role %s; %q has %v", roles[0], p.Name, p.Roles)
	}
	return protocol.Forbidden("this needs one of the roles %v; %q has %v", roles, p.Name, p.Roles)
}

// RequireSide refuses a caller who cannot speak for that side, and a side that does not exist.
func (p Principal) RequireSide(side protocol.Side) error {
	if err := side.Validate(); err != nil {
		return err
	}
	return p.Require(protocol.Role(side))
}

// RequireLink is MayLink as a 403 problem. It does not name the link, which the caller may know only by an id.
func (p Principal) RequireLink(key protocol.LinkKey) error {
	if !p.MayLink(key) {
		return protocol.Forbidden("this source_id and target_id are outside the scope of %q", p.Name)
	}
	return nil
}

// RequireDataset is MayDataset as a 403 problem.
func (p Principal) RequireDataset(name string) error {
	if !p.MayDataset(name) {
		return protocol.Forbidden("this dataset is outside the scope of %q", p.Name)
	}
	return nil
}

// RequireAccounts refuses all but an admin of everything: any other could make a token wider than its own.
func (p Principal) RequireAccounts() error {
	if !p.Unscoped() {
		return protocol.Forbidden("tokens and users are for an admin whose scope names no link and no dataset")
	}
	return p.Require(protocol.RoleAdmin)
}

func (p Principal) namesLinks() bool { return p.SourceID != "" || p.TargetID != "" }

func admits(scope, name string) bool { return scope == "" || scope == name }
