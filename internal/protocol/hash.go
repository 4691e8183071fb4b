package protocol

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"math/bits"
	"strings"
)

// Sum256 is the standard hash of a set of lines: the sum of their SHA-256 modulo 2^256, so that order does not count.
// The zero value is the hash of no lines.
type Sum256 [4]uint64

// Add adds the line that is made of parts, joined by newlines.
func (s *Sum256) Add(parts ...string) {
	line := make([]byte, 0, 256)
	for i, part := range parts {
		if i > 0 {
			line = append(line, '\n')
		}
		line = append(line, part...)
	}
	hash := sha256.Sum256(line)
	var carry uint64
	for i := len(s) - 1; i >= 0; i-- {
		s[i], carry = bits.Add64(s[i], binary.BigEndian.Uint64(hash[8*i:]), carry)
	}
}

func (s *Sum256) String() string {
	return fmt.Sprintf("sum256:%016x%016x%016x%016x", s[0], s[1], s[2], s[3])
}

// ListHashes are the standard hashes of a list. One is empty if some item lacks its field.
type ListHashes struct{ UID, Version, Body string }

// HashList returns the standard hashes of a partition's items.
func HashList(items []Item) ListHashes {
	var uids, versions, bodies Sum256
	versioned := true
	hashed := true
	for _, item := range items {
		uids.Add(string(item.UID))
		versioned = versioned && item.Version != ""
		if versioned {
			versions.Add(string(item.UID), string(item.Version))
		}
		hashed = hashed && item.BodyHash != ""
		if hashed {
			bodies.Add(string(item.UID), strings.ToLower(NormalHash(item.BodyHash)))
		}
	}
	hashes := ListHashes{UID: uids.String()}
	if versioned {
		hashes.Version = versions.String()
	}
	if hashed {
		hashes.Body = bodies.String()
	}
	return hashes
}

// NormalHash spells a hash so that equal ones are equal strings: a hexadecimal value loses its spaces and capitals.
// Any other value is left as it is, since in base64 the case counts.
func NormalHash(hash string) string {
	scheme, value := cutScheme(hash)
	if isLowerHex(value) {
		return hash
	}
	if strings.TrimLeft(value, "0123456789abcdefABCDEF ") != "" || strings.TrimSpace(hash) == "" {
		return hash
	}
	return scheme + strings.ToLower(strings.ReplaceAll(value, " ", ""))
}

func isLowerHex(text string) bool {
	for _, c := range []byte(text) {
		if !isLowerHexDigit[c] {
			return false
		}
	}
	return true
}

// isLowerHexDigit is a table, since a processor cannot foresee whether a hash goes on with a digit or a letter.
var isLowerHexDigit = func() (table [256]bool) {
	for _, c := range "0123456789abcdef" {
		table[c] = true
	}
	return table
}()

// SameScheme says whether two hashes were made the same way, and so can be compared.
func SameScheme(a, b string) bool {
	first, _ := cutScheme(a)
	second, _ := cutScheme(b)
	return first == second || strings.EqualFold(first, second)
}

// cutScheme leaves the colon with the scheme.
func cutScheme(hash string) (scheme, value string) {
	start := strings.IndexByte(hash, ':') + 1
	return hash[:start], hash[start:]
}

// SameHash compares two hashes that NormalHash has spelled.
func SameHash(a, b string) bool {
	_, first := cutScheme(a)
	_, second := cutScheme(b)
	return first == second && SameScheme(a, b)
}
