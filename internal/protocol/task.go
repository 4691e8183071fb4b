package protocol

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"time"

	"github.com/go-json-experiment/json/jsontext"
)

// Bounds of narrowing and confirming.
const (
	DigestBytes      = 16
	MaxDigests       = 1 << 20
	MaxRecheckUIDs   = 20_000
	MaxHandoverBytes = 16 << 20
)

// TaskKind is what the broker asks of a side.
type TaskKind string

// The kinds of task.
const (
	TaskReport  TaskKind = "report"
	TaskDigests TaskKind = "digests"
	TaskItems   TaskKind = "items"
	TaskRecheck TaskKind = "recheck"
	TaskBodies  TaskKind = "bodies"
)

// TaskRef is a task as its partition shows it.
type TaskRef struct {
	ID   string   `json:"id"`
	Kind TaskKind `json:"kind" enum:"report,digests,items,recheck,bodies"`
	Side Side     `json:"side" enum:"source,target"`
}

// Task is a question for one side about one partition.
type Task struct {
	TaskRef
	PartitionID string      `json:"partition_id"`
	Entity      string      `json:"entity"`
	RunID       *string     `json:"run_id"`
	Buckets     *Buckets    `json:"buckets,omitempty" doc:"For digests; for items when only these buckets are wanted."`
	Bare        bool        `json:"bare,omitzero" doc:"For items: give only the uids. Each of them will be rechecked."`
	UIDs        []string    `json:"uids,omitempty" doc:"For recheck and bodies."`
	Position    string      `json:"position,omitempty" doc:"For the target's recheck: what the source answered."`
	Handover    []byte      `json:"handover,omitempty" doc:"For the target's recheck: what the source handed over."`
	Foreign     bool        `json:"foreign,omitzero" doc:"For recheck: also answer, as foreign, the uids that only objects of others have."`
	Requested   bool        `json:"requested,omitzero" doc:"For a report: someone asked for it, and it has not merely fallen due."`
	Scope       *AuditScope `json:"scope,omitempty" doc:"For a requested report: what the request named. Report the new partitions within it too."`
}

// Buckets is a set of buckets, each the leading Bits of a key's hash.
type Buckets struct {
	Bits     int    `json:"bits" minimum:"0" maximum:"32"`
	Prefixes []byte `json:"prefixes" doc:"Ascending big-endian 32-bit numbers, each below 2^bits."`
	Split    int    `json:"split,omitzero" doc:"For digests: each bucket is answered as its 2^split children, in order."`
}

// Len is the number of buckets.
func (b Buckets) Len() int { return len(b.Prefixes) / 4 }

// Prefix is the leading bits of the i-th bucket.
func (b Buckets) Prefix(i int) uint32 { return binary.BigEndian.Uint32(b.Prefixes[4*i:]) }

// TaskQuery asks for one side's tasks.
type TaskQuery struct {
	LinkKey
	Paging
	Side  Side       `query:"side" enum:"source,target"`
	RunID string     `query:"run_id"`
	Kinds []TaskKind `query:"kind,explode"`
	Wait  float64    `query:"wait" minimum:"0" doc:"Seconds to wait for a task; at most 60 count."`
}

// Tasks is a page of tasks.
type Tasks struct {
	Items      []Task  `json:"items"`
	NextCursor *string `json:"next_cursor"`
	Settled    bool    `json:"settled,omitzero" doc:"With run_id: the run has partitions, and none is waiting or needs items."`
}

// Answer answers one task. The task's kind says which fields it takes.
type Answer struct {
	TaskID   string       `json:"task_id,omitempty"`
	Digests  []byte       `json:"digests,omitempty" doc:"digests: 16 bytes for each child of each bucket."`
	Total    *int64       `json:"total,omitempty" minimum:"0" doc:"items: the length of the whole list."`
	Offset   int64        `json:"offset,omitzero" minimum:"0" doc:"items: where in the list this chunk starts."`
	Items    []Item       `json:"items,omitzero" doc:"items: a chunk. recheck: each asked uid that is in the partition now."`
	Position string       `json:"position,omitempty" doc:"recheck, by the source: how far the target should have caught up."`
	Handover []byte       `json:"handover,omitempty" doc:"recheck, by the source: up to 16 MiB for the target's recheck. The broker does not read it, and keeps it only until the target answers."`
	Objects  []ObjectBody `json:"objects,omitzero" doc:"bodies: each asked uid that this side has."`
}

// Validate checks what can be checked without the task.
func (a Answer) Validate() error {
	if len(a.Handover) > MaxHandoverBytes {
		return Invalid("handover is longer than the limit of %d bytes", MaxHandoverBytes)
	}
	var total error
	if a.Total != nil {
		total = checkCount("total", a.Total)
	}
	return cmp.Or(CheckName("task_id", a.TaskID), total, checkCount("offset", &a.Offset), CheckOptionalName("position", a.Position),
		validateEach("items", a.Items), validateEach("objects", a.Objects))
}

// ObjectBody is one side's copy of an object.
type ObjectBody struct {
	UID  Text           `json:"uid"`
	Body jsontext.Value `json:"body"`
}

// Validate wants both fields.
func (o ObjectBody) Validate() error {
	if len(o.Body) == 0 {
		return Invalid("body is required")
	}
	if nestsPast(o.Body, maxDiffDepth) {
		return Invalid("body is nested deeper than the limit of %d levels", maxDiffDepth)
	}
	return CheckName("uid", o.UID)
}

// maxDiffDepth leaves room for the answer that a diff puts a body's parts into, which JSON's own limit applies to.
const maxDiffDepth = 9000

func nestsPast(value []byte, limit int) bool {
	if bytes.Count(value, []byte("["))+bytes.Count(value, []byte("{")) <= limit {
		return false
	}
	decoder := jsontext.NewDecoder(bytes.NewBuffer(value), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	for decoder.StackDepth() <= limit {
		if _, err := decoder.ReadToken(); err != nil {
			return false
		}
	}
	return true
}

// Answers is a call that takes all of one side's answers or none.
type Answers struct {
	LinkKey
	Side    Side     `json:"side" enum:"source,target"`
	Answers []Answer `json:"answers" maxItems:"1000"`
}

// Validate checks each answer.
func (a Answers) Validate() error {
	return cmp.Or(a.LinkKey.Validate(), a.Side.Validate(), checkBulk("answers", a.Answers), validateEach("answers", a.Answers))
}

// ItemsAnswer is a chunk of a list, for the route of one items task.
type ItemsAnswer struct {
	Total  *int64 `json:"total" minimum:"0" doc:"The length of the whole list."`
	Offset int64  `json:"offset,omitzero" minimum:"0"`
	Items  []Item `json:"items"`
}

// DigestsAnswer is for the route of one digests task.
type DigestsAnswer struct {
	Digests []byte `json:"digests" doc:"16 bytes for each child of each asked bucket, in order."`
}

// RecheckAnswer is for the route of one recheck task.
type RecheckAnswer struct {
	Position string `json:"position,omitempty" doc:"From the source: how far the target should have caught up."`
	Handover []byte `json:"handover,omitempty" doc:"From the source: up to 16 MiB for the target's recheck. The broker does not read it, and keeps it only until the target answers."`
	Items    []Item `json:"items" doc:"Each asked uid that is in the partition now."`
}

// BodiesAnswer is for the route of one bodies task.
type BodiesAnswer struct {
	Objects []ObjectBody `json:"objects" doc:"Each asked uid that this side has."`
}

// WaitTime is how long a long poll that asks for so many seconds lasts: at most a minute.
func WaitTime(seconds float64) time.Duration {
	const most = 60
	if !(seconds > 0) { // NaN too
		return 0
	}
	return time.Duration(min(seconds, most) * float64(time.Second))
}
