package audit

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// collector keeps each request that is wanted, once.
type collector struct {
	Options
	log Log
	// names are what a line must mention to be worth decoding.
	names [][]byte
	// seen has where each request was first found.
	seen map[identity]*Source
	// statuses has the first and the last status write that showed a count.
	statuses map[generation][2]*Request

	// given is the cluster that the user named for the files that are being read.
	given    cluster
	clusters map[cluster]bool
	sources  []*Source
	// accounts and objects show which Sources are of one cluster, since no two clusters share a UID.
	accounts map[account]*activity
	objects  map[string]*Source
}

// identity has more than the ID, which a client may choose.
type identity struct {
	cluster cluster
	id      string
	uid     string
	time    int64
}

type generation struct {
	cluster cluster
	workload.Ref
	uid    string
	number int64
	count  int32
}

func newCollector(opts Options) *collector {
	c := &collector{
		Options:  opts,
		seen:     map[identity]*Source{},
		statuses: map[generation][2]*Request{},
		clusters: map[cluster]bool{},
		accounts: map[account]*activity{},
		objects:  map[string]*Source{},
	}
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

const (
	serviceAccountPrefix = "system:serviceaccount:"
	// maxAccounts bounds the memory for ServiceAccounts.
	maxAccounts = 20_000
)

// noteUser joins the Sources in which one ServiceAccount appears. Other users may have one UID in every cluster.
func (c *collector) noteUser(a account, at time.Time, source *Source) {
	isServiceAccount := a.UID != "" && strings.HasPrefix(a.Username, serviceAccountPrefix)
	if !isServiceAccount || len(a.Username)+len(a.UID) > 2*maxField {
		return
	}
	if known := c.accounts[a]; known != nil {
		known.include(at)
		source.join(known.source)
		return
	}
	if len(c.accounts) < maxAccounts {
		c.accounts[a] = &activity{first: at, last: at, source: source}
		c.log.HasControllers = c.log.HasControllers || slices.Contains(controllerAccounts, a.Username)
	}
}

// noteObject joins the Sources in which one object appears.
func (c *collector) noteObject(r *Request) {
	if r.UID == "" {
		return
	}
	if known := c.objects[r.UID]; known != nil {
		r.Source.join(known)
		return
	}
	c.objects[r.UID] = r.Source
}

func (c *collector) add(e *event, source *Source) {
	e.cluster = cmp.Or(e.cluster, c.given)
	c.clusters[e.cluster] = true
	c.noteTime(e.StageTimestamp)
	c.noteUser(account{e.cluster, e.User}, e.StageTimestamp, source)
	r := e.request()
	if r == nil || !workload.ServiceScaleKind.Matches(r.Ref) && !c.Wants(r.Ref) {
		return
	}
	r.Source = source
	c.noteObject(r)
	if r.Effect == Shows && (!c.Readiness || r.Ready == nil) {
		c.addStatus(r)
		return
	}
	id := identity{cluster: r.cluster, id: r.ID, uid: r.UID, time: r.Time.UnixNano()}
	if known := c.seen[id]; known != nil {
		source.join(known)
		return
	}
	c.seen[id] = source
	c.log.Requests = append(c.log.Requests, r)
}

// addStatus keeps a status write if it is the first or the last of its generation so far.
func (c *collector) addStatus(r *Request) {
	key := generation{cluster: r.cluster, Ref: r.Ref, uid: r.UID, number: r.generation, count: *r.Count}
	ends, known := c.statuses[key]
	if !known || r.Time.Before(ends[0].Time) {
		ends[0] = r
	}
	if !known || r.Time.After(ends[1].Time) {
		ends[1] = r
	}
	r.Ready = nil
	c.statuses[key] = ends
}

func (c *collector) finish() (*Log, error) {
	if err := checkControllers(c.accounts); err != nil {
		return nil, err
	}
	joinRotated(c.sources)
	for _, ends := range c.statuses {
		c.log.Requests = append(c.log.Requests, slices.Compact(ends[:])...)
	}
	contexts := contextsOf(c.clusters)
	for _, r := range c.log.Requests {
		r.Context = contexts[r.cluster]
	}
	return &c.log, nil
}
