package daycheck

import (
	"sverka/internal/protocol"
	"sverka/internal/spelling"
)

// keys finds the roster's key for one that a file name, a row or a manifest spells in its own way.
type keys struct {
	exact  map[string]bool
	folded map[string]string // "" where two keys of the roster fold alike, so that only their exact spelling will do
}

func newKeys(members []protocol.Member) keys {
	k := keys{exact: map[string]bool{}, folded: map[string]string{}}
	for _, member := range members {
		key := string(member.Key)
		k.exact[key] = true
		folded := spelling.Key(key)
		if _, taken := k.folded[folded]; taken {
			key = ""
		}
		k.folded[folded] = key
	}
	return k
}

// resolve gives the roster's spelling, or the key as it is if the roster lacks it.
func (k keys) resolve(key string) (resolved string, listed bool) {
	if k.exact[key] {
		return key, true
	}
	resolved = k.folded[spelling.Key(key)]
	if resolved != "" {
		return resolved, true
	}
	return key, false
}

// same says whether a row's value means the key of its part.
func (k keys) same(value, key string) bool {
	if value == key {
		return true
	}
	resolved, listed := k.resolve(value)
	return resolved == key || !listed && !k.exact[key] && spelling.Key(value) == spelling.Key(key)
}
