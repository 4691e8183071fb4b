package replication

import (
	"bytes"
	"cmp"
	"fmt"

	"sverka/internal/protocol"
)

const zeroGUID = "00000000-0000-0000-0000-000000000000"

// isReference is false for the values that stand for an empty reference.
func isReference(ref protocol.ObjectKey) bool { return ref.UID != "" && ref.UID != zeroGUID }

// within puts the place of a list's element before what is wrong with it.
func within(list string, at int, err error) error {
	if err == nil {
		return nil
	}
	return protocol.Invalid("%s[%d].%s", list, at, err)
}

func checkKey(key protocol.ObjectKey) error {
	return cmp.Or(protocol.CheckName("entity", key.Entity), protocol.CheckName("uid", key.UID))
}

func checkKeys(list string, keys []protocol.ObjectKey) error {
	for i, key := range keys {
		if err := checkKey(key); err != nil {
			return within(list, i, err)
		}
	}
	return nil
}

func isNull(value []byte) bool { return len(value) == 0 || bytes.Equal(value, []byte("null")) }

func checkObject(o *protocol.Object) error {
	err := cmp.Or(checkKey(o.Key()), protocol.CheckOptionalName("version", o.Version), protocol.CheckOptionalName("group", o.Group),
		protocol.CheckOptionalName("label", o.Label))
	if err != nil {
		return err
	}
	switch {
	case o.Deleted && !isNull(o.Body):
		return protocol.Invalid("body cannot be given with deleted")
	case !o.Deleted && len(o.Body) == 0:
		return protocol.Invalid(`body is required, unless the object has "deleted": true`)
	}
	for r, ref := range o.Refs {
		if !isReference(ref) {
			continue
		}
		if err := checkKey(ref); err != nil {
			return within("refs", r, err)
		}
	}
	return nil
}

// objectList is one of a call's lists of objects.
type objectList struct {
	field   string
	objects []protocol.Object
	roots   bool
}

func objectLists(call *protocol.PacketCall) []objectList {
	return []objectList{
		{"objects", call.Objects, call.PacketID == ""},
		{"roots", call.Roots, true},
		{"missing", call.Missing, false},
	}
}

// checkCall makes every check of a call that does not depend on the packet's state.
func checkCall(call *protocol.PacketCall) error {
	if call.PacketID == "" {
		if err := checkStart(call); err != nil {
			return err
		}
	}
	err := cmp.Or(call.Policy.Validate(), protocol.CheckText("position", call.Position), protocol.CheckOptionalName("sender", call.Sender),
		checkKeys("unavailable", call.Unavailable))
	for i, entity := range call.AssumePresent {
		err = cmp.Or(err, protocol.CheckName(fmt.Sprintf("assume_present[%d]", i), entity))
	}
	if err != nil {
		return err
	}

	seen := make(map[protocol.ObjectKey]struct{}, len(call.Objects)+len(call.Roots)+len(call.Missing)+len(call.Unavailable))
	for _, key := range call.Unavailable {
		seen[key] = struct{}{}
	}
	for _, list := range objectLists(call) {
		for i := range list.objects {
			o := &list.objects[i]
			before := len(seen)
			if err := checkObject(o); err != nil {
				return within(list.field, i, err)
			}
			seen[o.Key()] = struct{}{}
			if len(seen) == before {
				return protocol.Invalid("%s[%d]: %s %q is in this call twice", list.field, i, o.Entity, o.UID)
			}
		}
	}
	return nil
}

func checkStart(call *protocol.PacketCall) error {
	switch {
	case call.SourceID == "":
		return protocol.Invalid("source_id is required to start a packet, or packet_id to add to one")
	case call.Phase != protocol.PhaseRepair && call.Phase != protocol.PhaseActualization:
		return protocol.Invalid("phase must be %s or %s", protocol.PhaseRepair, protocol.PhaseActualization)
	case call.Missing != nil:
		return protocol.Invalid("missing needs a packet_id; a new packet takes objects")
	case call.Objects == nil && call.Roots == nil && (call.More == nil || !*call.More):
		return protocol.Invalid(`objects is required, unless the packet has "more": true`)
	}
	return cmp.Or(call.LinkKey.Validate(), checkPhase(call, call.Phase))
}

// checkPhase keeps deletes and groups to the roots of a repair.
func checkPhase(call *protocol.PacketCall, phase protocol.Phase) error {
	for _, list := range objectLists(call) {
		if list.roots && phase == protocol.PhaseRepair {
			continue
		}
		for i := range list.objects {
			switch o := &list.objects[i]; {
			case o.Deleted:
				return within(list.field, i, protocol.Invalid("deleted is only for the roots of phase %s", protocol.PhaseRepair))
			case o.Group != "":
				return within(list.field, i, protocol.Invalid("group is only for the roots of phase %s", protocol.PhaseRepair))
			}
		}
	}
	return nil
}

func checkAck(ack protocol.Ack) error {
	for i, f := range ack.Failures {
		if err := checkFailure(f); err != nil {
			return within("failures", i, err)
		}
	}
	for i, w := range ack.Warnings {
		if err := cmp.Or(checkKey(protocol.ObjectKey{Entity: w.Entity, UID: w.UID}), protocol.CheckText("message", w.Message)); err != nil {
			return within("warnings", i, err)
		}
	}
	return nil
}

func checkFailure(f protocol.AckFailure) error {
	switch f.Reason {
	case protocol.ReasonRefBroken:
		if f.Ref == nil {
			return protocol.Invalid("ref is required with the reason %s", f.Reason)
		}
		if err := checkKey(*f.Ref); err != nil {
			return protocol.Invalid("ref.%s", err)
		}
	case protocol.ReasonConflict, protocol.ReasonError:
	default:
		return protocol.Invalid("reason must be %s, %s or %s", protocol.ReasonRefBroken, protocol.ReasonConflict, protocol.ReasonError)
	}
	return cmp.Or(checkKey(protocol.ObjectKey{Entity: f.Entity, UID: f.UID}), protocol.CheckText("message", f.Message), checkKeys("needs", f.Needs))
}
