package tabular

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"time"

	"github.com/parquet-go/parquet-go"
	thrift "github.com/parquet-go/parquet-go/format"
	"github.com/shopspring/decimal"

	"sverka/internal/row"
)

const (
	localTimestamp = "2006-01-02T15:04:05.999999999"
	secondsADay    = 24 * 60 * 60
	julianUnixDay  = 2440588
)

// converter spells a column's values as a CSV export of it would, without rounding.
func converter(t parquet.Type) func(parquet.Value) Cell {
	logical := t.LogicalType()
	if logical == nil {
		return physicalCell
	}
	switch logical := logical.Value.(type) {
	case *thrift.DecimalType:
		return func(v parquet.Value) Cell {
			return Cell{Text: decimal.NewFromBigInt(unscaled(v), -logical.Scale).StringFixed(logical.Scale), Typed: true}
		}
	case *thrift.DateType:
		return func(v parquet.Value) Cell {
			return Cell{Text: time.Unix(int64(v.Int32())*secondsADay, 0).UTC().Format(time.DateOnly)}
		}
	case *thrift.TimestampType:
		return func(v parquet.Value) Cell { return timestampCell(v.Int64(), logical) }
	case *thrift.TimeType:
		return func(v parquet.Value) Cell { return timeCell(v, logical) }
	case *thrift.Float16Type:
		return float16Cell
	case *thrift.StringType, *thrift.EnumType, *thrift.JsonType:
		return func(v parquet.Value) Cell { return Cell{Text: string(v.ByteArray())} }
	case *thrift.UUIDType:
		return func(v parquet.Value) Cell {
			b := v.ByteArray()
			return Cell{Text: fmt.Sprintf("%x-%x-%x-%x-%x", b[:4], b[4:6], b[6:8], b[8:10], b[10:])}
		}
	case *thrift.IntType:
		if !logical.IsSigned {
			return unsignedCell
		}
	}
	return physicalCell
}

func physicalCell(v parquet.Value) Cell {
	switch v.Kind() {
	case parquet.Boolean:
		return Cell{Text: strconv.FormatBool(v.Boolean())}
	case parquet.Int32:
		return Cell{Text: strconv.Itoa(int(v.Int32())), Typed: true}
	case parquet.Int64:
		return Cell{Text: strconv.FormatInt(v.Int64(), 10), Typed: true}
	case parquet.Float:
		return floatCell(float64(v.Float()), 32)
	case parquet.Double:
		return floatCell(v.Double(), 64)
	case parquet.Int96: // Spark's and Hive's timestamp: nanoseconds, then the Julian day, in UTC.
		words := v.Int96()
		moment := time.Unix((int64(words[2])-julianUnixDay)*secondsADay, int64(words[1])<<32|int64(words[0]))
		return Cell{Text: moment.UTC().Format(time.RFC3339Nano)}
	}
	return Cell{Text: string(v.ByteArray()), Binary: true}
}

// kindOf is the kind of the cells that converter gives. Bytes are text until the other side says otherwise.
func kindOf(t parquet.Type) row.Kind {
	if logical := t.LogicalType(); logical != nil {
		switch logical := logical.Value.(type) {
		case *thrift.DecimalType:
			return row.Number
		case *thrift.DateType:
			return row.Date
		case *thrift.TimeType:
			return row.Time
		case *thrift.Float16Type:
			return row.Float32
		case *thrift.UUIDType:
			return row.UUID
		case *thrift.TimestampType:
			if logical.IsAdjustedToUTC {
				return row.Instant
			}
			return row.Timestamp
		}
	}
	switch t.Kind() {
	case parquet.Boolean:
		return row.Bool
	case parquet.Int32, parquet.Int64:
		return row.Number
	case parquet.Float:
		return row.Float32
	case parquet.Double:
		return row.Float64
	case parquet.Int96:
		return row.Instant
	}
	return row.Text
}

func floatCell(value float64, bits int) Cell {
	if math.IsInf(value, 0) {
		return Cell{Text: string(row.AppendFloat(nil, value, bits)), Typed: true}
	}
	return Cell{Text: strconv.FormatFloat(value, 'f', -1, bits), Typed: true}
}

// float16Cell reads an IEEE half, which a float32 holds exactly: a sign, five bits of exponent and ten of fraction.
func float16Cell(v parquet.Value) Cell {
	half := binary.LittleEndian.Uint16(v.ByteArray())
	exponent := int(half >> 10 & 0x1f)
	fraction := float64(half & 0x3ff)
	value := math.Ldexp(1024+fraction, exponent-25)
	switch {
	case exponent == 0:
		value = math.Ldexp(fraction, -24)
	case exponent == 0x1f && fraction == 0:
		value = math.Inf(1)
	case exponent == 0x1f:
		value = math.NaN()
	}
	if half>>15 == 1 {
		value = -value
	}
	return floatCell(value, 32)
}

func timeCell(v parquet.Value, t *thrift.TimeType) Cell {
	since := time.Duration(v.Int64())
	switch t.Unit.Value.(type) {
	case *thrift.MilliSeconds:
		since = time.Duration(v.Int32()) * time.Millisecond
	case *thrift.MicroSeconds:
		since = time.Duration(v.Int64()) * time.Microsecond
	}
	return Cell{Text: clock(since)}
}

// clock spells a time since midnight, which may be a day or more.
func clock(since time.Duration) string {
	return fmt.Sprintf("%02d", since/time.Hour) + time.Time{}.Add(since).Format(":04:05.999999999")
}

func unsignedCell(v parquet.Value) Cell {
	n := v.Uint64()
	if v.Kind() == parquet.Int32 {
		n = uint64(v.Uint32())
	}
	return Cell{Text: strconv.FormatUint(n, 10), Typed: true}
}

func timestampCell(ticks int64, t *thrift.TimestampType) Cell {
	moment := time.Unix(0, ticks)
	switch t.Unit.Value.(type) {
	case *thrift.MilliSeconds:
		moment = time.UnixMilli(ticks)
	case *thrift.MicroSeconds:
		moment = time.UnixMicro(ticks)
	}
	if t.IsAdjustedToUTC {
		return Cell{Text: moment.UTC().Format(time.RFC3339Nano)}
	}
	return Cell{Text: moment.UTC().Format(localTimestamp)}
}

// unscaled reads a decimal's digits, which long ones keep as big-endian two's complement.
func unscaled(v parquet.Value) *big.Int {
	switch v.Kind() {
	case parquet.Int32:
		return big.NewInt(int64(v.Int32()))
	case parquet.Int64:
		return big.NewInt(v.Int64())
	}
	b := v.ByteArray()
	n := new(big.Int).SetBytes(b)
	if len(b) > 0 && b[0] >= 0x80 {
		n.Sub(n, new(big.Int).Lsh(big.NewInt(1), uint(8*len(b))))
	}
	return n
}
