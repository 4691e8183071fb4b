package protocol

import (
	"crypto/sha256"
	"fmt"
	"math/big"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestListHashesAreSumsOfTheirLines(t *testing.T) {
	r, modulus := rand.New(rand.NewPCG(1, 2)), new(big.Int).Lsh(big.NewInt(1), 256)
	for size := range 30 {
		var items []Item
		var sums [3]big.Int
		for range size {
			uid, version, hash := fmt.Sprint("склад ", r.Int()), fmt.Sprint(r.Int()), fmt.Sprintf("sha256:%X", r.Uint64())
			items = append(items, Item{UID: Text(uid), Version: Text(version), BodyHash: hash})
			for i, line := range []string{uid, uid + "\n" + version, uid + "\n" + strings.ToLower(hash)} {
				sum := sha256.Sum256([]byte(line))
				sums[i].Mod(sums[i].Add(&sums[i], new(big.Int).SetBytes(sum[:])), modulus)
			}
		}
		spell := func(i int) string { return fmt.Sprintf("sum256:%064x", &sums[i]) }
		require.Equal(t, ListHashes{spell(0), spell(1), spell(2)}, HashList(items))
	}
}

func TestAHashNeedsItsFieldInEveryItem(t *testing.T) {
	hashes := HashList([]Item{{UID: "a", Version: "1"}, {UID: "b", BodyHash: "x:1"}})
	require.Equal(t, ListHashes{UID: hashes.UID}, hashes)
}

func TestHashesThatMeanTheSame(t *testing.T) {
	for pair, same := range map[[2]string]bool{
		{"sha256:AB cd", "sha256:abcd"}: true, {"SHA256:ab", "sha256:ab"}: true, {"AB", "ab"}: true,
		{"md5:ab", "sha1:ab"}: false, {"b64:Zg", "b64:zg"}: false, {"x:ab", "ab"}: false, {"x:0ab", "x:ab"}: false,
	} {
		require.Equal(t, same, SameHash(NormalHash(pair[0]), NormalHash(pair[1])), pair)
	}
}
