package api

import (
	"bytes"
	"compress/gzip"
	"io"
	"net/http"
	"strings"

	"github.com/labstack/echo/v4"

	"sverka/internal/broker/admission"
	"sverka/internal/protocol"
)

// maxUnusedBody is what a route that takes no body still reads, since some clients send "{}" with every call.
// It needs no share of memory, so neither a long poll nor a caller with no token can hold one.
const maxUnusedBody = 64 << 10

// readBody decodes the request's JSON into target, whatever its Content-Type. No body leaves target as it is.
func readBody(r *http.Request, target any, limits *listLimits) error {
	if r.ContentLength == 0 {
		return nil
	}
	limit := int64(protocol.MaxBodyBytes)
	if _, unused := target.(*none); unused {
		limit = maxUnusedBody
	}
	data, err := unpack(r, limit)
	if err != nil {
		drain(r)
		return err
	}
	data = bytes.TrimPrefix(data, []byte("\uFEFF"))
	if len(data) == 0 {
		return nil
	}
	if err := limits.admit(r.Context(), data); err != nil {
		return err
	}
	return decode(data, target)
}

func unpack(r *http.Request, limit int64) ([]byte, error) {
	if r.ContentLength > limit {
		return nil, tooLarge(limit)
	}
	// A body of known length waits before any of it is read, while it holds nothing that others could use.
	share := admission.Request(r.Context())
	if err := share.GrowTo(r.Context(), admission.BodyWeight*r.ContentLength); err != nil {
		return nil, err
	}
	source, err := decompress(r)
	if err != nil {
		return nil, err
	}
	data, err := readAll(share.Reader(r.Context(), io.LimitReader(source, limit+1)), r.ContentLength, source == r.Body)
	switch {
	case protocol.StatusOf(err) != 0:
		return nil, err
	case err != nil:
		return nil, protocol.NewProblem(http.StatusBadRequest, "the body could not be read to its end: %s", err)
	case int64(len(data)) > limit:
		return nil, tooLarge(limit)
	}
	return data, nil
}

func decompress(r *http.Request) (io.Reader, error) {
	switch coding := strings.ToLower(r.Header.Get(echo.HeaderContentEncoding)); coding {
	case "", "identity":
		return r.Body, nil
	case "gzip", "x-gzip":
		unzipped, err := gzip.NewReader(r.Body)
		if err != nil {
			return nil, protocol.NewProblem(http.StatusBadRequest, "the body is not gzip, as its Content-Encoding says: %s", err)
		}
		return unzipped, nil
	default:
		return nil, protocol.NewProblem(http.StatusUnsupportedMediaType, "Content-Encoding %q is not supported; use gzip or none", clip(coding))
	}
}

// readAll allocates once for a body that is as long as it was sent.
func readAll(source io.Reader, sent int64, asSent bool) ([]byte, error) {
	if !asSent || sent < 0 {
		return io.ReadAll(source)
	}
	data := make([]byte, sent)
	_, err := io.ReadFull(source, data)
	return data, err
}

// drain lets the client finish sending, within reason: many read no answer until they have.
func drain(r *http.Request) {
	if r.Header.Get("Expect") == "" {
		_, _ = io.CopyN(io.Discard, r.Body, 4*protocol.MaxBodyBytes)
	}
}

func tooLarge(limit int64) error {
	if limit == maxUnusedBody {
		return protocol.NewProblem(http.StatusRequestEntityTooLarge, "this route takes no body")
	}
	return protocol.NewProblem(http.StatusRequestEntityTooLarge,
		"the body is over the limit of %d MiB, unpacked; send it in several calls", limit>>20)
}
