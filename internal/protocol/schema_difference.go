package protocol

// SchemaKind is what a SchemaDifference is about.
type SchemaKind string

// The kinds of schema difference.
const (
	SchemaType       SchemaKind = "type"
	SchemaNullable   SchemaKind = "nullable"
	SchemaKey        SchemaKind = "key"
	SchemaForeignKey SchemaKind = "foreign_key"
	SchemaSequence   SchemaKind = "sequence"
)

// SchemaDifference is one finding of `audit --schema`.
type SchemaDifference struct {
	Entity string     `json:"entity"`
	Kind   SchemaKind `json:"kind" enum:"type,nullable,key,foreign_key,sequence"`
	Detail string     `json:"detail" example:"total is NOT NULL on the source only"`
}
