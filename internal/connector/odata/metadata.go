package odata

import (
	"encoding/xml"
	"errors"
	"fmt"
	"slices"
	"strings"

	"sverka/internal/connector"
	"sverka/internal/row"
)

// Names that 1C gives a meaning.
const (
	refKey       = "Ref_Key"
	dataVersion  = "DataVersion"
	deletionMark = "DeletionMark"
	posted       = "Posted"
	predefined   = "Predefined"
	isFolder     = "IsFolder"
	lineNumber   = "LineNumber"

	recordsSuffix = "_RecordType"
	dataSuffix    = "_Base64Data"
	keySuffix     = "_Key"
	typeSuffix    = "_Type"
)

// schema is the published sets by name.
type schema map[string]*entitySet

func (s schema) setOf(view *connector.View) (*entitySet, error) {
	set := s[view.Table.Name]
	switch {
	case set == nil:
		return nil, fmt.Errorf("1C no longer publishes %s", view.Table.Name)
	case len(view.Constants) > 0:
		return nil, errors.New("1C takes no target.constants; choose its rows with target.where")
	}
	return set, nil
}

// entitySet is a table, with what reading and writing it need beyond its columns.
type entitySet struct {
	table    connector.Table
	types    map[string]string // of every property, columns or not
	sections []*entitySet

	// A tabular section is also this property of its owner.
	owner    *entitySet
	property string
}

// isObject says that the rows are objects, which have a reference, and not lines or records.
func (s *entitySet) isObject() bool { return slices.Equal(s.table.Key, []string{refKey}) }

// isComposite says that a field may hold values of several types, and has a second one that names the present type.
func (s *entitySet) isComposite(field string) bool {
	return s.types[field] == edmString && s.types[field+typeSuffix] == edmString
}

// edmx is the part of $metadata that matters here.
type edmx struct {
	Types        []entityType  `xml:"DataServices>Schema>EntityType"`
	Enums        []named       `xml:"DataServices>Schema>EnumType"`
	Associations []association `xml:"DataServices>Schema>Association"`
	Sets         []struct {
		named
		Type string `xml:"EntityType,attr"`
	} `xml:"DataServices>Schema>EntityContainer>EntitySet"`
}

type named struct {
	Name string `xml:"Name,attr"`
}

type entityType struct {
	named
	Key        []named `xml:"Key>PropertyRef"`
	Properties []struct {
		named
		Type string `xml:"Type,attr"`
	} `xml:"Property"`
	Links []struct {
		named
		Association string `xml:"Relationship,attr"`
		Role        string `xml:"ToRole,attr"`
	} `xml:"NavigationProperty"`
}

type association struct {
	named
	Ends []struct {
		Role string `xml:"Role,attr"`
		Type string `xml:"Type,attr"`
	} `xml:"End"`
}

// unqualified drops the namespace. A name itself holds no dot.
func unqualified(name string) string { return name[strings.LastIndexByte(name, '.')+1:] }

// metadata is an edmx, indexed.
type metadata struct {
	enums  []named
	typeOf map[string]entityType // by set
	ends   map[[2]string]string  // association and role -> set
}

func parseMetadata(document []byte) (schema, error) {
	var doc edmx
	if err := xml.Unmarshal(document, &doc); err != nil {
		return nil, fmt.Errorf("1C's $metadata is cut off or is not XML: %w", err)
	}
	if len(doc.Sets) == 0 {
		return nil, errors.New("1C publishes no objects through OData; choose them with УстановитьСоставСтандартногоИнтерфейсаOData")
	}
	m := index(doc)
	sets := schema{}
	for name := range m.typeOf {
		// A register's record sets only wrap the rows that its _RecordType set lists.
		if _, wraps := m.typeOf[name+recordsSuffix]; !wraps {
			sets[name] = m.entitySet(name)
		}
	}
	for name, set := range sets {
		for _, property := range m.typeOf[name].Properties {
			if section := sets[name+"_"+property.Name]; section != nil && isCollection(property.Type) {
				section.refer(refKey, set)
				section.owner = set
				section.property = property.Name
				set.sections = append(set.sections, section)
			}
		}
	}
	for name, set := range sets {
		for _, link := range m.typeOf[name].Links {
			set.refer(link.Name+keySuffix, sets[m.ends[[2]string{unqualified(link.Association), link.Role}]])
		}
		set.classify()
	}
	return sets, nil
}

func index(doc edmx) metadata {
	types := map[string]entityType{}
	setOf := map[string]string{}
	for _, t := range doc.Types {
		types[t.Name] = t
	}
	m := metadata{enums: doc.Enums, typeOf: map[string]entityType{}, ends: map[[2]string]string{}}
	for _, set := range doc.Sets {
		m.typeOf[set.Name] = types[unqualified(set.Type)]
		setOf[set.Type] = set.Name
	}
	for _, a := range doc.Associations {
		for _, end := range a.Ends {
			m.ends[[2]string{a.Name, end.Role}] = setOf[end.Type]
		}
	}
	return m
}

func (m metadata) entitySet(name string) *entitySet {
	t := m.typeOf[name]
	set := &entitySet{table: connector.Table{Name: name}, types: map[string]string{}}
	for _, key := range t.Key {
		set.table.Key = append(set.table.Key, key.Name)
	}
	for _, property := range t.Properties {
		set.types[property.Name] = property.Type
		_, hasOwnSet := m.typeOf[name+"_"+property.Name]
		switch {
		case isCollection(property.Type) && hasOwnSet: // A tabular section is a table of its own.
		case property.Name == dataVersion: // It counts one infobase's writes, and says nothing about content.
		case property.Type == edmStream: // Its content is in the _Base64Data field beside it.
		default:
			set.table.Columns = append(set.table.Columns, connector.Column{Name: property.Name, Type: row.Type{Kind: m.kind(property.Type)}, Native: property.Type})
		}
	}
	return set
}

func (m metadata) kind(edmType string) row.Kind {
	switch edmType {
	case edmGUID:
		return row.UUID
	case "Edm.Boolean":
		return row.Bool
	case edmDate:
		return row.Timestamp
	case "Edm.Binary":
		return row.Bytes
	case "Edm.Double", "Edm.Decimal", "Edm.Byte", "Edm.Int16", "Edm.Int32", edmInt64: // 1C's "doubles" are exact decimals.
		return row.Number
	}
	if strings.HasPrefix(edmType, "Edm.") || slices.Contains(m.enums, named{unqualified(edmType)}) {
		return row.Text
	}
	return row.JSON
}

func isCollection(edmType string) bool { return strings.HasPrefix(edmType, "Collection(") }

// refer declares a reference, if both its ends are published.
func (s *entitySet) refer(column string, parent *entitySet) {
	known := slices.ContainsFunc(s.table.ForeignKeys, func(fk connector.ForeignKey) bool { return fk.Columns[0] == column })
	if !known && parent != nil && s.types[column] == edmGUID && parent.isObject() {
		s.table.ForeignKeys = append(s.table.ForeignKeys, connector.ForeignKey{Columns: []string{column}, Parent: parent.table.Name, ParentColumns: parent.table.Key})
	}
}
