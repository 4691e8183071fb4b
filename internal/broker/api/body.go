package api

import (
	"bytes"
	"compress/gzip"
	"io"
	"net/http"
	"strings"

	"github.com/labstack/echo/v4"

	"sverka/internal/protocol"
)

// readBody decodes the request's JSON into target, whatever its Content-Type. No body leaves target as it is.
func readBody(r *http.Request, target any) error {
	if r.ContentLength == 0 {
		return nil
	}
	data, err := unpack(r)
	if err != nil {
		return err
	}
	data = bytes.TrimPrefix(data, []byte("\uFEFF"))
	if len(data) == 0 {
		return nil
	}
	return decode(data, target)
}

func unpack(r *http.Request) ([]byte, error) {
	if r.ContentLength > protocol.MaxBodyBytes {
		return nil, tooLarge(r)
	}
	var source io.Reader = r.Body
	switch coding := strings.ToLower(r.Header.Get(echo.HeaderContentEncoding)); coding {
	case "", "identity":
	case "gzip", "x-gzip":
		unzipped, err := gzip.NewReader(r.Body)
		if err != nil {
			return nil, protocol.NewProblem(http.StatusBadRequest, "the body is not gzip, as its Content-Encoding says: %s", err)
		}
		source = unzipped
	default:
		return nil, protocol.NewProblem(http.StatusUnsupportedMediaType, "Content-Encoding %q is not supported; use gzip or none", clip(coding))
	}

	buffer := bytes.NewBuffer(make([]byte, 0, max(r.ContentLength, 0)+bytes.MinRead))
	if _, err := buffer.ReadFrom(io.LimitReader(source, protocol.MaxBodyBytes+1)); err != nil {
		return nil, protocol.NewProblem(http.StatusBadRequest, "the body could not be read to its end: %s", err)
	}
	if buffer.Len() > protocol.MaxBodyBytes {
		return nil, tooLarge(r)
	}
	return buffer.Bytes(), nil
}

// tooLarge first lets the client finish sending, within reason: many read no answer until they have.
func tooLarge(r *http.Request) error {
	if r.Header.Get("Expect") == "" {
		_, _ = io.CopyN(io.Discard, r.Body, 4*protocol.MaxBodyBytes)
	}
	return protocol.NewProblem(http.StatusRequestEntityTooLarge,
		"the body is over the limit of %d MiB, unpacked; send it in several calls", protocol.MaxBodyBytes>>20)
}
