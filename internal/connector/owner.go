package connector

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// maxOwnerParts bounds the constants for whose every subset a writer takes a lock.
const maxOwnerParts = 4

// Owner is a writer's constants, each as "column=value". A writer with none owns the whole target.
type Owner []string

// Claim is one lock that a writer holds while it is open.
type Claim struct {
	// ID is 0 for the lock on the whole target.
	ID uint64

	Shared bool
}

// Claims returns the locks that keep out the writers whose rows include this owner's or are among them, and no others:
// a shared lock on each wider owner, the whole target first, and last an exclusive lock on this one.
func (o Owner) Claims() []Claim {
	parts := o.folded()
	all := 1<<len(parts) - 1
	if len(parts) > maxOwnerParts {
		return []Claim{{Shared: true}, {ID: LockID(parts...)}}
	}
	claims := []Claim{{Shared: all != 0}}
	for subset := 1; subset <= all; subset++ {
		var chosen []string
		for i, part := range parts {
			if subset&(1<<i) != 0 {
				chosen = append(chosen, part)
			}
		}
		claims = append(claims, Claim{ID: LockID(chosen...), Shared: subset != all})
	}
	return claims
}

// folded gives one spelling to the values that a database may call equal, such as 07 and 7.
func (o Owner) folded() []string {
	parts := make([]string, len(o))
	for i, part := range o {
		column, value, _ := strings.Cut(strings.ToLower(part), "=")
		if n, err := strconv.ParseInt(value, 10, 64); err == nil {
			value = strconv.FormatInt(n, 10)
		}
		parts[i] = column + "=" + value
	}
	slices.Sort(parts)
	return slices.Compact(parts)
}

// Rival says, for a message, whom a writer that could not take the claim has met. It is empty for any writer at all.
func (o Owner) Rival(claim Claim) string {
	switch {
	case len(o) == 0:
		return ""
	case claim.Shared:
		return " with no constants, or with fewer,"
	default:
		return " with " + strings.Join(o, ", ")
	}
}

// LockID turns names into the number of a lock.
func LockID(names ...string) uint64 {
	sum := sha256.Sum256(fmt.Appendf(nil, "sverka %q", names))
	return binary.BigEndian.Uint64(sum[:])
}
