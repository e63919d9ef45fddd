package history

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/pkg/snapshot"
)

// Query is what to keep of an audit log or a recording. The zero value keeps all.
type Query struct {
	Namespace string
	Names     []snapshot.Name
	// Window ends at the newest time in the files.
	Window time.Duration
}

func (q Query) wants(ref workload.Ref) bool {
	return cmp.Or(q.Namespace, ref.Namespace) == ref.Namespace &&
		(len(q.Names) == 0 || slices.ContainsFunc(q.Names, func(name snapshot.Name) bool { return isCalled(ref, name) }))
}

// exactNames is empty if a workload of any name may be wanted.
func (q Query) exactNames() (names []string) {
	for _, name := range q.Names {
		if name.Name == "" {
			return nil
		}
		names = append(names, name.Name)
	}
	return names
}

// narrowedTo applies the window, and notes each name that the files say nothing of.
func (p *Past) narrowedTo(q Query, files string) *Past {
	for _, name := range q.Names {
		if name.Name != "" && !p.tellsOf(name) {
			called := strings.TrimPrefix(name.Type+"/"+name.Name, "/")
			if q.Namespace != "" {
				called += " in namespace " + q.Namespace
			}
			p.Unmatched = append(p.Unmatched, fmt.Errorf("%s has nothing on the count of %s; leave out the name to see what it has", files, called))
		}
	}
	p.keep(q.Window)
	return p
}
