package audit

import (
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
