package postgres

import (
	"fmt"

	"github.com/jackc/pgx/v5/pgtype"

	"sverka/internal/row"
)

const moneyOID, regclassOID = 790, 2205

// kinds are the built-in types that compare by more than their text.
var kinds = map[uint32]row.Kind{
	pgtype.BoolOID:        row.Bool,
	pgtype.BPCharOID:      row.Char,
	pgtype.Int2OID:        row.Number,
	pgtype.Int4OID:        row.Number,
	pgtype.Int8OID:        row.Number,
	pgtype.OIDOID:         row.Number,
	pgtype.NumericOID:     row.Number,
	moneyOID:              row.Number,
	pgtype.Float4OID:      row.Float32,
	pgtype.Float8OID:      row.Float64,
	pgtype.DateOID:        row.Date,
	pgtype.TimeOID:        row.Time,
	pgtype.TimestampOID:   row.Timestamp,
	pgtype.TimestamptzOID: row.Instant,
	pgtype.UUIDOID:        row.UUID,
	pgtype.ByteaOID:       row.Bytes,
	pgtype.JSONOID:        row.JSON,
	pgtype.JSONBOID:       row.JSON,
}

// notations are the types, by name, that compare by their text although that is no free text.
var notations = map[string]row.Notation{
	"interval": row.Duration, "timetz": row.Duration,
	"bit": row.Bits, "varbit": row.Bits,
	"point": row.Geometry, "line": row.Geometry, "lseg": row.Geometry, "box": row.Geometry,
	"path": row.Geometry, "polygon": row.Geometry, "circle": row.Geometry,
	"geometry": row.Opaque, "geography": row.Opaque, "hstore": row.Opaque, "tsvector": row.Opaque, "tsquery": row.Opaque,
	"inet": row.Opaque, "cidr": row.Opaque, "macaddr": row.Opaque, "macaddr8": row.Opaque,
}

// namedIn gives the catalog of each type whose own text leaves out a schema that is on the search_path.
var namedIn = map[string]string{
	"regclass": "pg_class", "regtype": "pg_type", "regcollation": "pg_collation",
	"regproc": "pg_proc", "regprocedure": "pg_proc", "regoper": "pg_operator", "regoperator": "pg_operator",
	"regconfig": "pg_ts_config", "regdictionary": "pg_ts_dict",
}

// dataType is a row of pg_type.
type dataType struct {
	oid          uint32
	schema, name string
	class        byte // typtype
	category     byte // typcategory
	ordered      bool // it has a B-tree operator class on the search_path, and so an = operator
	delimiter    byte

	over   uint32   // a domain's underlying type, an array's element, or a range's bound
	array  bool     // over is an element
	fields []uint32 // a composite's
}

// sql is the type's name for a cast. It has no length or scale, so that the cast neither cuts nor rounds.
func (t *dataType) sql() string { return quote(t.schema, t.name) }

// portable is an expression whose text is the portable text of the given one, once decode has been over it.
func (t *dataType) portable(expression string) string {
	switch catalog := namedIn[t.name]; {
	case t.oid == moneyOID:
		return expression + "::pg_catalog.numeric"
	case t.oid == pgtype.XMLOID:
		return expression + "::pg_catalog.text" // its output function would rewrite the declaration
	case t.schema == "pg_catalog" && catalog != "":
		name := fmt.Sprintf("(pg_catalog.pg_identify_object('pg_catalog.%s'::pg_catalog.regclass, %s::pg_catalog.oid, 0)).identity", catalog, expression)
		if t.name == "regproc" || t.name == "regoper" {
			name = fmt.Sprintf(`pg_catalog.regexp_replace(%s, '\([^(]*\)$', '')`, name)
		}
		return fmt.Sprintf("COALESCE(%s, %s::pg_catalog.text)", name, expression)
	default:
		return expression
	}
}

// plainText reports whether = on the type compares the very text, given a deterministic collation.
func (t *dataType) plainText() bool {
	return t.oid == pgtype.TextOID || t.oid == pgtype.VarcharOID || t.oid == pgtype.NameOID || t.class == 'e'
}

// dataTypes are all the types of a database.
type dataTypes map[uint32]*dataType

// base looks through domains.
func (types dataTypes) base(oid uint32) *dataType {
	t := types[oid]
	for t.class == 'd' {
		t = types[t.over]
	}
	return t
}

// meaning is how the type's portable text compares. A type that is not known compares by its text.
func (types dataTypes) meaning(oid uint32) row.Type {
	t := types.base(oid)
	switch kind, known := kinds[t.oid]; {
	case known:
		return row.Type{Kind: kind}
	case t.array && types[t.over].delimiter == ',':
		return row.Type{Kind: row.Array, Of: types.inner(t.over)}
	case t.class == 'r' || t.class == 'm':
		return row.Type{Kind: row.Range, Of: types.inner(t.over)}
	case len(t.fields) > 0:
		return row.Type{Kind: row.Record, Of: types.inner(t.fields...)}
	case t.class == 'b':
		return row.Type{Kind: row.Text, Notation: notations[t.name]}
	default:
		return row.Type{Kind: row.Text}
	}
}

// inner is the meanings of a container's elements. Money there keeps its currency sign, and so is text.
func (types dataTypes) inner(oids ...uint32) []row.Type {
	of := make([]row.Type, len(oids))
	for i, oid := range oids {
		of[i] = types.meaning(oid)
		if types.base(oid).oid == moneyOID {
			of[i].Kind = row.Text
		}
	}
	return of
}
