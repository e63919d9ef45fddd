package audit

import (
	"bytes"
	"slices"
	"strings"
	"time"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// Most lines of a log are of no interest, and decoding them would take most of the time.
// The API server writes its fields in a fixed order and with no spaces, so the functions
// in this file can rule a line out by searching its text.

// trySkim notes the time and the user of an API server's line without decoding it, if the line is one
// whole event of no interest. It reports whether it did; if not, the caller must decode the line.
func (s *scanner) trySkim(line []byte) bool {
	if !isOneWholeEvent(line) || s.mayWant(line) {
		return false
	}
	at, hasTime := stageTimestampIn(line)
	if !hasTime {
		return false
	}
	source := s.file.addEvent(at, s.lines.number)
	s.noteTime(at)
	s.noteAccount(account{cluster: s.namedCluster, user: serviceAccountIn(line)}, at, source)
	return true
}

// isOneWholeEvent reports whether a line has balanced braces and exactly one audit ID.
// It is false for a line that was cut off, even if another event follows on the same line.
func isOneWholeEvent(line []byte) bool {
	const idKey = `"auditID"`
	isBalanced := bytes.Count(line, []byte("{")) == bytes.Count(line, []byte("}"))
	if !isBalanced || !hasSuffix(line, "}") {
		return false
	}
	start := indexOf(line, idKey, 'I')
	if start < 0 {
		return false
	}
	hasSecondID := indexOf(line[start+len(idKey):], idKey, 'I') >= 0
	return !hasSecondID
}

// mayWant reports whether a line may be a write of an object that is wanted. In doubt, it reports true.
func (c *collector) mayWant(line []byte) bool {
	const resourceKey = `"objectRef":{"resource":"`
	refStart := indexOf(line, `"objectRef"`, 'R')
	if refStart < 0 {
		return false
	}
	fromRef := line[refStart:]
	if !hasPrefix(fromRef, resourceKey) {
		// The fields are not in the API server's order, so only decoding can tell.
		return true
	}
	kind := kindOfResource(string(stringAfter(fromRef, resourceKey)))
	if kind == nil {
		return c.mayWantEviction(fromRef)
	}
	if isRead(string(verbIn(line))) {
		return false
	}
	if kind == workload.ServiceScaleKind {
		// A ServiceScale may have any name, and only some of its events say what it targets.
		hasTarget := indexOf(line, `"targetRef"`, 'R') >= 0
		return !hasTarget || c.mentionsWantedName(line)
	}
	ref, _, _ := bytes.Cut(fromRef, []byte("}"))
	if isAutoscaler(kind) {
		return c.mayWantAutoscaler(line, ref)
	}
	if contains(ref, `"name":`) {
		return c.mentionsWantedName(ref)
	}
	// A creation may have its name only in a body.
	return c.mentionsWantedName(line)
}

// mayWantAutoscaler is mayWant for a write of an autoscaler, which may have any name. ref is the line's objectRef.
func (c *collector) mayWantAutoscaler(line, ref []byte) bool {
	if indexOf(line, `"scaleTargetRef"`, 'T') >= 0 {
		// The target may be a ServiceScale, which may have any name too.
		return c.mentionsWantedName(line) || contains(line, `"kind":"`+workload.ServiceScaleKind.Name+`"`)
	}
	return !contains(ref, `"subresource":"status"`)
}

// mentionsWantedName reports whether text has one of Options.Names in it. With no names, any text does.
func (c *collector) mentionsWantedName(text []byte) bool {
	if len(c.names) == 0 {
		return true
	}
	return slices.ContainsFunc(c.names, func(name []byte) bool { return bytes.Contains(text, name) })
}

// verbIn returns the verb of a line, or nil.
func verbIn(line []byte) []byte {
	const key = `"verb":"`
	start := indexOf(line, key, 'v')
	if start < 0 {
		return nil
	}
	return stringAfter(line[start:], key)
}

// stageTimestampIn returns the time of a line. It searches from the end, since the time comes after the bodies.
func stageTimestampIn(line []byte) (at time.Time, ok bool) {
	const key = `"stageTimestamp":"`
	start := bytes.LastIndex(line, []byte(key))
	if start < 0 {
		return time.Time{}, false
	}
	err := at.UnmarshalText(stringAfter(line[start:], key))
	return at, err == nil
}

// serviceAccountIn returns the user of a line if that is a ServiceAccount with a UID, and otherwise the zero user.
func serviceAccountIn(line []byte) user {
	const (
		nameKey = `"user":{"username":"`
		uidKey  = `","uid":"`
	)
	start := indexOf(line, nameKey, '{')
	if start < 0 {
		return user{}
	}
	name := stringAfter(line[start:], nameKey)
	afterName := line[start+len(nameKey)+len(name):]
	if !hasPrefix(name, serviceAccountPrefix) || !hasPrefix(afterName, uidKey) {
		return user{}
	}
	return user{Username: string(name), UID: string(stringAfter(afterName, uidKey))}
}

// indexOf returns the index of the first word in line, or -1. It is faster than bytes.Index,
// which would stop at each of JSON's quotes, because it stops only at a rare byte of the word.
func indexOf(line []byte, word string, rare byte) int {
	rareOffset := strings.IndexByte(word, rare)
	for start := 0; start+rareOffset < len(line); start++ {
		skipped := bytes.IndexByte(line[start+rareOffset:], rare)
		if skipped < 0 {
			return -1
		}
		start += skipped
		if hasPrefix(line[start:], word) {
			return start
		}
	}
	return -1
}

// stringAfter returns what follows key, up to the next quote. The text must start with key.
func stringAfter(text []byte, key string) []byte {
	value, _, _ := bytes.Cut(text[len(key):], []byte(`"`))
	return value
}
