package connector

// Replication says where a database stands in replication, as far as its user may know. One database feeds another if
// one of its Marks is the Mark of one of the other's Upstreams. Marks come from InstanceOf, so they show no names.
type Replication struct {
	// Marks are what this database's replicas, direct or not, can know of it.
	Marks []string `json:"marks,omitempty"`

	Upstreams []Upstream `json:"upstreams,omitempty"`
}

// Upstream is a database from which this one takes changes, directly or through others. The replication may be stopped.
type Upstream struct {
	Mark string `json:"mark"`

	// Evidence completes the sentence "the database …", as in "is a standby of that cluster".
	Evidence string `json:"evidence"`

	// MaybeFormer says that the only evidence is changes taken in the past, so the replication may have been removed.
	MaybeFormer bool `json:"maybe_former,omitempty"`
}
