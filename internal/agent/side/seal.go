package side

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/ecdh"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"sync"
)

// Secret is one half's part of the key that the two share. The zero value is ready for use.
type Secret struct {
	once sync.Once
	key  *ecdh.PrivateKey
}

func (s *Secret) privateKey() *ecdh.PrivateKey {
	s.once.Do(func() {
		s.key, _ = ecdh.X25519().GenerateKey(rand.Reader) // the system's randomness never fails
	})
	return s.key
}

// PublicKey is what the other half must be told.
func (s *Secret) PublicKey() []byte { return s.privateKey().PublicKey().Bytes() }

// SealerWith returns the sealer that this half shares with the one that has this public key.
func (s *Secret) SealerWith(publicKey []byte) (*Sealer, error) {
	theirs, err := ecdh.X25519().NewPublicKey(publicKey)
	if err != nil {
		return nil, fmt.Errorf("read the other agent's key: %w", err)
	}
	shared, err := s.privateKey().ECDH(theirs)
	if err != nil {
		return nil, fmt.Errorf("agree on a key with the other agent: %w", err)
	}
	key := sha256.Sum256(shared)
	block, err := aes.NewCipher(key[:])
	if err != nil {
		return nil, err
	}
	aead, err := cipher.NewGCMWithRandomNonce(block)
	return &Sealer{aead: aead}, err
}

// Sealer encrypts what passes through the broker from one half to the other, so that neither the broker's users nor its
// database and backups hold values of rows. It is no defence against a broker that swaps the two public keys.
type Sealer struct {
	aead cipher.AEAD
}

// Seal encrypts a message for the other half.
func (s *Sealer) Seal(message []byte) []byte { return s.aead.Seal(nil, nil, message, nil) }

// Open decrypts what the other half has sealed.
func (s *Sealer) Open(sealed []byte) ([]byte, error) {
	message, err := s.aead.Open(nil, nil, sealed, nil)
	if err != nil {
		return nil, errors.New("what the other agent handed over cannot be read; it may have started again")
	}
	return message, nil
}
