package inspect

import "github.com/aymanbagabas/go-udiff/lcs"

// Differences that are nearer than leastGap are drawn as one, and so are all after the first mostDifferences.
const (
	leastGap        = 16
	mostDifferences = 50
)

// stretch is the runes from one index up to another.
type stretch struct{ from, to int }

// differences returns the stretches in which a and b differ, as many for one as for the other. Equal texts have one, which is empty.
func differences(a, b []rune) (inA, inB []stretch) {
	head := 0
	for head < min(len(a), len(b)) && a[head] == b[head] {
		head++
	}
	tail := 0
	for head+tail < min(len(a), len(b)) && a[len(a)-1-tail] == b[len(b)-1-tail] {
		tail++
	}
	inA = []stretch{{head, head}}
	inB = []stretch{{head, head}}
	for _, edit := range lcs.DiffRunes(a[head:len(a)-tail], b[head:len(b)-tail]) {
		if len(inA) < mostDifferences && head+edit.Start-inA[len(inA)-1].to >= leastGap {
			inA = append(inA, stretch{from: head + edit.Start})
			inB = append(inB, stretch{from: head + edit.ReplStart})
		}
		inA[len(inA)-1].to = head + edit.End
		inB[len(inB)-1].to = head + edit.ReplEnd
	}
	return inA, inB
}
