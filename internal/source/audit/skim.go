package audit

import (
	"bytes"
	"slices"
	"time"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// skims is true of a whole line of the API server's that is of no interest. It notes the time and the user.
func (s *scanner) skims(line []byte) bool {
	var at time.Time
	when := stringAt(line, bytes.LastIndex(line, []byte(stampKey)), stampKey)
	if !isWhole(line) || s.mayWant(line) || at.UnmarshalText(when) != nil {
		return false
	}
	s.noteTime(at)
	s.noteUser(account{s.given, serviceAccountIn(line)}, at, s.file.sourceOf(at, s.line))
	return true
}

// serviceAccountIn returns the user of a line, or none if it is no ServiceAccount with a UID.
func serviceAccountIn(line []byte) user {
	const nameKey, uidKey = `"user":{"username":"`, `","uid":"`
	start := indexOf(line, nameKey, '{')
	name := stringAt(line, start, nameKey)
	if !bytes.HasPrefix(name, []byte(serviceAccountPrefix)) {
		return user{}
	}
	afterName := start + len(nameKey) + len(name)
	if !bytes.HasPrefix(line[afterName:], []byte(uidKey)) {
		return user{}
	}
	return user{Username: string(name), UID: string(stringAt(line, afterName, uidKey))}
}

const stampKey = `"stageTimestamp":"`

// isWhole is false for a line that was cut off, even if another event follows on it.
func isWhole(line []byte) bool {
	const id = `"auditID"`
	first := indexOf(line, id, 'I')
	return line[len(line)-1] == '}' && bytes.Count(line, []byte("{")) == bytes.Count(line, []byte("}")) && first >= 0 && indexOf(line[first+len(id):], id, 'I') < 0
}

func (c *collector) mayWant(line []byte) bool {
	const refKey, resourceKey, verbKey = `"objectRef"`, `"objectRef":{"resource":"`, `"verb":"`
	start := indexOf(line, refKey, 'R')
	if start < 0 || !bytes.HasPrefix(line[start:], []byte(resourceKey)) {
		return start >= 0
	}
	ref, _, _ := bytes.Cut(line[start:], []byte("}"))
	switch kind := kindOf(string(stringAt(line, start, resourceKey))); {
	case kind == nil || isRead(string(stringAt(line, indexOf(line, verbKey, 'v'), verbKey))):
		return false
	case kind == workload.ServiceScaleKind:
		// It may have any name, and only some of its events say what it targets.
		return indexOf(line, `"targetRef"`, 'R') < 0 || c.isNamedIn(line)
	case bytes.Contains(ref, []byte(`"name":`)):
		return c.isNamedIn(ref)
	}
	return c.isNamedIn(line)
}

func (c *collector) isNamedIn(text []byte) bool {
	return len(c.names) == 0 || slices.ContainsFunc(c.names, func(name []byte) bool { return bytes.Contains(text, name) })
}

// indexOf looks for a rare byte of the word. bytes.Index would stop at each of JSON's quotes.
func indexOf(line []byte, word string, rare byte) int {
	before := bytes.IndexByte([]byte(word), rare)
	for from := before; from < len(line); from++ {
		i := bytes.IndexByte(line[from:], rare)
		if from += i; i < 0 {
			break
		} else if bytes.HasPrefix(line[from-before:], []byte(word)) {
			return from - before
		}
	}
	return -1
}

// stringAt returns the value of a key that is at start; nil if start is negative.
func stringAt(line []byte, start int, key string) []byte {
	if start < 0 {
		return nil
	}
	value, _, _ := bytes.Cut(line[start+len(key):], []byte(`"`))
	return value
}
