package api

import (
	"bytes"
	"context"
	"fmt"
	"net/http"
	"reflect"

	"github.com/go-json-experiment/json"
	"github.com/labstack/echo/v4"

	"sverka/internal/broker/admission"
	"sverka/internal/protocol"
)

// encoded is an answer that is already the JSON of a T, and goes out as it is. Empty, it stands for a nil *T.
type encoded[T any] []byte

func (e encoded[T]) raw() ([]byte, reflect.Type) { return e, reflect.TypeFor[*T]() }

type rawAnswer interface{ raw() ([]byte, reflect.Type) }

// answerType is the type that an R is documented as.
func answerType[R any]() reflect.Type {
	var zero R
	if answer, ok := any(zero).(rawAnswer); ok {
		_, t := answer.raw()
		return t
	}
	return reflect.TypeFor[R]()
}

// plainText is an answer that is not JSON.
type plainText []byte

func writeAnswer(e echo.Context, answer any) error {
	switch answer := answer.(type) {
	case none:
		return e.NoContent(http.StatusNoContent)
	case plainText:
		return send(e, http.StatusOK, echo.MIMETextPlainCharsetUTF8, answer)
	case rawAnswer:
		data, _ := answer.raw()
		if len(data) == 0 {
			return e.NoContent(http.StatusNoContent)
		}
		return send(e, http.StatusOK, echo.MIMEApplicationJSON, data)
	}
	if value := reflect.ValueOf(answer); value.Kind() == reflect.Pointer && value.IsNil() {
		return e.NoContent(http.StatusNoContent)
	}
	data, err := encodeAnswer(e.Request(), answer)
	if err != nil {
		return err
	}
	return send(e, http.StatusOK, echo.MIMEApplicationJSON, data)
}

// maxAnswerBytes bounds the JSON of a read.
const maxAnswerBytes = 256 << 20

// encodeAnswer counts a read's JSON against the call's memory as it grows. A write has been committed by now,
// and must be answered.
func encodeAnswer(r *http.Request, answer any) ([]byte, error) {
	if r.Method != http.MethodGet {
		return encode(answer)
	}
	buffer := answerBuffer{ctx: r.Context()}
	if err := json.MarshalWrite(&buffer, answer, encoding); err != nil {
		return nil, fmt.Errorf("encode the answer: %w", err)
	}
	return buffer.data.Bytes(), nil
}

type answerBuffer struct {
	ctx  context.Context
	data bytes.Buffer
}

func (b *answerBuffer) Write(p []byte) (int, error) {
	const weight = 3 // the values, their text, and the buffer's room to grow
	size := b.data.Len() + len(p)
	if size > maxAnswerBytes {
		return 0, protocol.AnswerTooLarge(maxAnswerBytes)
	}
	if err := admission.Answer(b.ctx).GrowTo(b.ctx, weight*int64(size)); err != nil {
		return 0, err
	}
	return b.data.Write(p)
}
