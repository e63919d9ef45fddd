package audit

import (
	"bytes"
	"slices"
	"time"

	"github.com/servicescale/kubectl-servicescale/internal/workload"
)

// collector keeps each request that is wanted, once.
type collector struct {
	Options
	log Log
	// names are what a line must mention to be worth decoding.
	names [][]byte
	seen  map[identity]bool
	// statuses has the first and the last status write that showed a count.
	statuses map[generation][2]*Request
}

// identity has more than the ID, which a client may choose.
type identity struct {
	id   string
	time int64
}

type generation struct {
	context string
	workload.Ref
	number int64
	count  int32
}

func newCollector(opts Options) *collector {
	c := &collector{Options: opts, seen: map[identity]bool{}, statuses: map[generation][2]*Request{}}
	for _, name := range opts.Names {
		c.names = append(c.names, []byte(name))
	}
	return c
}

// skims is true of a whole line of the API server's that is of no interest. It notes the time.
func (c *collector) skims(line []byte) bool {
	resource, when := stringAfter(line, `"objectRef":{"resource":"`, bytes.Index), stringAfter(line, `"stageTimestamp":"`, bytes.LastIndex)
	isWhole := line[len(line)-1] == '}' && bytes.Count(line, []byte("{")) == bytes.Count(line, []byte("}")) && bytes.Count(line, []byte(`"auditID"`)) == 1
	if kind := kindOf(string(resource)); !isWhole || resource == nil && bytes.Contains(line, []byte(`"objectRef"`)) {
		return false
	} else if kind != nil && !isRead(string(stringAfter(line, `"verb":"`, bytes.Index))) && (kind == workload.ServiceScaleKind || c.mentionsName(line)) {
		return false
	}
	var at time.Time
	if at.UnmarshalText(when) != nil {
		return false
	}
	c.noteTime(at)
	return true
}

func (c *collector) mentionsName(line []byte) bool {
	return len(c.names) == 0 || slices.ContainsFunc(c.names, func(name []byte) bool { return bytes.Contains(line, name) })
}

// stringAfter is nil if the line lacks the key.
func stringAfter(line []byte, key string, index func(_, _ []byte) int) []byte {
	start := index(line, []byte(key))
	if start < 0 {
		return nil
	}
	value, _, _ := bytes.Cut(line[start+len(key):], []byte(`"`))
	return value
}

func (c *collector) noteTime(at time.Time) {
	if c.log.First.IsZero() || at.Before(c.log.First) {
		c.log.First = at
	}
	if at.After(c.log.Last) {
		c.log.Last = at
	}
}

func (c *collector) add(e *event) {
	c.noteTime(e.StageTimestamp)
	r := e.request()
	if r == nil || !workload.ServiceScaleKind.Matches(r.Ref) && !c.Wants(r.Ref) {
		return
	}
	if r.Effect == Shows && (!c.Readiness || r.Ready == nil) {
		key := generation{r.Context, r.Ref, r.generation, *r.Count}
		ends, known := c.statuses[key]
		if !known || r.Time.Before(ends[0].Time) {
			ends[0] = r
		}
		if !known || r.Time.After(ends[1].Time) {
			ends[1] = r
		}
		r.Ready, c.statuses[key] = nil, ends
	} else if id := (identity{r.ID, r.Time.UnixNano()}); !c.seen[id] {
		c.seen[id], c.log.Requests = true, append(c.log.Requests, r)
	}
}

func (c *collector) finish() *Log {
	for _, ends := range c.statuses {
		c.log.Requests = append(c.log.Requests, slices.Compact(ends[:])...)
	}
	return &c.log
}
