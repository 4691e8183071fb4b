package protocol

import (
	"cmp"
	"errors"
	"slices"
	"time"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
)

// Role is a set of things that a token or a user may do.
type Role string

// The roles.
const (
	RoleViewer   Role = "viewer"
	RoleSource   Role = "source"
	RoleTarget   Role = "target"
	RoleProducer Role = "producer"
	RoleOperator Role = "operator"
	RoleAdmin    Role = "admin"
)

// AllRoles lists every role.
func AllRoles() Roles {
	return Roles{RoleViewer, RoleSource, RoleTarget, RoleProducer, RoleOperator, RoleAdmin}
}

// Roles arrive as one name or a list, and go out as a list.
type Roles []Role

// UnmarshalJSON takes one name or a list of names.
func (r *Roles) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		*r = Roles{""}
		return json.Unmarshal(data, &(*r)[0])
	}
	if json.Unmarshal(data, (*[]Role)(r)) != nil {
		return errors.New("want a role or a list of roles")
	}
	return nil
}

// Grant is what a token or a user may do, and where. One that names no link and no dataset holds everywhere.
type Grant struct {
	Roles    Roles  `json:"role"`
	SourceID string `json:"source_id,omitempty" example:"src-1c-prod"`
	TargetID string `json:"target_id,omitempty"`
	Dataset  string `json:"dataset,omitempty"`
}

// Validate wants at least one role, and only known ones.
func (g Grant) Validate() error {
	if len(g.Roles) == 0 {
		return Invalid("role is required: one or more of %v", AllRoles())
	}
	for _, role := range g.Roles {
		if !slices.Contains(AllRoles(), role) {
			return Invalid("role %.40q is not one of %v", role, AllRoles())
		}
	}
	return cmp.Or(
		CheckOptionalName("source_id", g.SourceID),
		CheckOptionalName("target_id", g.TargetID),
		CheckOptionalName("dataset", g.Dataset),
	)
}

// NewToken asks for a token. Its name stands in logs and decisions for whoever holds it.
type NewToken struct {
	Name string `json:"name" example:"erp-agent"`
	Grant
}

// TokenInfo is a token without its secret.
type TokenInfo struct {
	ID string `json:"id" example:"tok-7"`
	NewToken
	CreatedAt time.Time `json:"created_at"`
}

// IssuedToken is the one answer that holds a token's secret; the broker keeps only its hash.
type IssuedToken struct {
	TokenInfo
	Token string `json:"token"`
}

// NewUser asks for a user of the console.
type NewUser struct {
	Name     string `json:"name" example:"analyst"`
	Password string `json:"password" example:"a long phrase of your own"`
	Grant
}

// User is someone who can sign in to the console.
type User struct {
	Name string `json:"name" example:"analyst"`
	Grant
	CreatedAt time.Time `json:"created_at"`
}

// NewPassword replaces a user's password.
type NewPassword struct {
	Password string `json:"password" example:"another long phrase"`
}

// MinPasswordLength counts characters.
const MinPasswordLength = 8

// CheckPassword refuses a password that is too short or too long, without repeating it.
func CheckPassword(password string) error {
	if utf8.RuneCountInString(password) < MinPasswordLength || len(password) > MaxNameBytes {
		return Invalid("password must be at least %d characters and at most %d bytes long", MinPasswordLength, MaxNameBytes)
	}
	return nil
}
