package auth

import (
	"crypto/rand"
	"crypto/subtle"
	"encoding/base64"
	"fmt"
	"strings"

	"golang.org/x/crypto/argon2"
	"golang.org/x/text/unicode/norm"
)

// cost is the effort of one argon2id hash. Each hash records its own, so the cost can be raised later.
type cost struct {
	memoryKiB, passes uint32
	threads           uint8
}

const costFormat = "m=%d,t=%d,p=%d"

var (
	currentCost = cost{memoryKiB: 19 << 10, passes: 2, threads: 1}
	// hashing bounds the memory that a burst of sign-ins can take.
	hashing = make(chan struct{}, 4)
)

// hashPassword gives a salted argon2id hash in the PHC string format.
func hashPassword(password string) string {
	salt := make([]byte, 16)
	rand.Read(salt)
	return currentCost.hash(password, salt)
}

// passwordMatches takes as long for a missing or damaged hash as for a good one, so timing does not tell who exists.
func passwordMatches(stored, password string) bool {
	c, salt, ok := parseHash(stored)
	if !ok {
		hashPassword(password)
		return false
	}
	return subtle.ConstantTimeCompare([]byte(c.hash(password, salt)), []byte(stored)) == 1
}

func (c cost) hash(password string, salt []byte) string {
	hashing <- struct{}{}
	defer func() { <-hashing }()
	// Keyboards differ in whether "й" is one code point or two.
	key := argon2.IDKey(norm.NFC.Bytes([]byte(password)), salt, c.passes, c.memoryKiB, c.threads, 32)
	encode := base64.RawStdEncoding.EncodeToString
	return fmt.Sprintf("$argon2id$v=%d$"+costFormat+"$%s$%s", argon2.Version, c.memoryKiB, c.passes, c.threads, encode(salt), encode(key))
}

func parseHash(stored string) (c cost, salt []byte, ok bool) {
	fields := strings.Split(stored, "$")
	if len(fields) != 6 {
		return c, nil, false
	}
	_, errCost := fmt.Sscanf(fields[3], costFormat, &c.memoryKiB, &c.passes, &c.threads)
	salt, errSalt := base64.RawStdEncoding.DecodeString(fields[4])
	return c, salt, errCost == nil && errSalt == nil && c.passes > 0 && c.threads > 0
}
