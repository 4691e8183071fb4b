package rules

import (
	"errors"
	"slices"

	"github.com/go-json-experiment/json"
)

// binding is what Bind was given.
type binding struct {
	Pair   Pair   `json:"pair"`
	OfType []Rule `json:"of_type,omitempty"`
	Own    []Rule `json:"own,omitempty"`
}

// storedColumn is a Column in a plan's file: what it takes to make it again.
type storedColumn struct {
	Mark     *Declared `json:"mark,omitempty"`
	Binding  binding   `json:"binding,omitzero"`
	IsSource bool      `json:"is_source,omitzero"`
}

// MarshalJSON implements json.Marshaler.
func (c *Column) MarshalJSON() ([]byte, error) {
	if c.isMark {
		return json.Marshal(storedColumn{Mark: &c.declared})
	}
	return json.Marshal(storedColumn{Binding: c.shared.binding, IsSource: c.isSource})
}

// UnmarshalJSON implements json.Unmarshaler.
func (c *Column) UnmarshalJSON(data []byte) error {
	var stored storedColumn
	if err := json.Unmarshal(data, &stored); err != nil {
		return err
	}
	column, err := stored.restore()
	if err != nil {
		return err
	}
	if column == nil {
		return errors.New("a column's rules do not suit its type")
	}
	*c = *column
	return nil
}

func (s storedColumn) restore() (*Column, error) {
	if s.Mark != nil {
		return NewMark(*s.Mark), nil
	}
	for _, rule := range slices.Concat(s.Binding.OfType, s.Binding.Own) {
		if err := rule.Check(); err != nil {
			return nil, err
		}
	}
	bound, err := Bind(s.Binding.Pair, s.Binding.OfType, s.Binding.Own)
	if s.IsSource {
		return bound.Source, err
	}
	return bound.Target, err
}
