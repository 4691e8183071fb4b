package write

import "sverka/internal/protocol"

// split cuts objects into runs of at most size, in their order. A group is never cut, so a larger one is a run alone.
func split(objects []protocol.BatchObject, size int) [][]protocol.BatchObject {
	var runs [][]protocol.BatchObject
	start := 0
	for groupStart := 0; groupStart < len(objects); {
		group := objects[groupStart].Group
		groupEnd := groupStart + 1
		for group != "" && groupEnd < len(objects) && objects[groupEnd].Group == group {
			groupEnd++
		}
		if groupEnd-start > size && groupStart > start {
			runs = append(runs, objects[start:groupStart])
			start = groupStart
		}
		groupStart = groupEnd
	}
	return append(runs, objects[start:])
}
