package admission

import (
	"context"
	"io"
)

// BodyWeight is how many times a body's bytes count: as they came, decoded, and in the form that is stored.
const BodyWeight = 3

// Reader grows the share as a body is read from source.
func (s *Share) Reader(ctx context.Context, source io.Reader) io.Reader {
	return &reader{ctx: ctx, share: s, source: source}
}

type reader struct {
	ctx    context.Context
	share  *Share
	source io.Reader
	bytes  int64
}

func (r *reader) Read(p []byte) (int, error) {
	if err := r.share.GrowTo(r.ctx, BodyWeight*r.bytes); err != nil {
		return 0, err
	}
	n, err := r.source.Read(p)
	r.bytes += int64(n)
	return n, err
}
