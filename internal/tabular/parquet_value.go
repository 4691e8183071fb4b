package tabular

import (
	"fmt"
	"math/big"
	"strconv"
	"strings"
	"time"

	"github.com/parquet-go/parquet-go"
	thrift "github.com/parquet-go/parquet-go/format"
	"github.com/shopspring/decimal"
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
		return Cell{Text: strconv.FormatFloat(float64(v.Float()), 'f', -1, 32), Typed: true}
	case parquet.Double:
		return Cell{Text: strconv.FormatFloat(v.Double(), 'f', -1, 64), Typed: true}
	case parquet.Int96: // Spark's and Hive's timestamp: nanoseconds, then the Julian day, in UTC.
		words := v.Int96()
		moment := time.Unix((int64(words[2])-julianUnixDay)*secondsADay, int64(words[1])<<32|int64(words[0]))
		return Cell{Text: moment.UTC().Format(time.RFC3339Nano)}
	}
	return Cell{Text: strings.TrimSpace(string(v.ByteArray()))}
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
