package row

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"math/bits"
)

const hashScheme = "row128:"

// Hash is the first 128 bits of the SHA-256 of a canonical form.
type Hash [16]byte

// Hash is the hash of the fields added so far.
func (b *Builder) Hash() Hash {
	sum := sha256.Sum256(b.form)
	return Hash(sum[:])
}

// String is the hash as the broker takes it: its scheme, then hexadecimal digits.
func (h Hash) String() string {
	var text [len(hashScheme) + 2*len(h)]byte
	return string(hex.AppendEncode(append(text[:0], hashScheme...), h[:]))
}

func parseHashDigits(digits string) (h Hash, ok bool) {
	if len(digits) != 2*len(h) {
		return h, false
	}
	_, err := hex.Decode(h[:], []byte(digits))
	return h, err == nil
}

// Sum adds hashes modulo 2^128, in any order. Unlike XOR, it does not let two equal rows cancel. The zero Sum is empty.
type Sum struct{ high, low uint64 }

// Add adds a hash, which may be another Sum's.
func (s *Sum) Add(h Hash) {
	var carry uint64
	s.low, carry = bits.Add64(s.low, binary.BigEndian.Uint64(h[8:]), 0)
	s.high, _ = bits.Add64(s.high, binary.BigEndian.Uint64(h[:8]), carry)
}

// Hash is the total.
func (s Sum) Hash() (h Hash) {
	binary.BigEndian.PutUint64(h[:8], s.high)
	binary.BigEndian.PutUint64(h[8:], s.low)
	return h
}
