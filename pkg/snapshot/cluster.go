package snapshot

import (
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/client-go/rest"

	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/source/cluster"
)

// Cluster is a connection to one API server. It is safe for concurrent use.
type Cluster = cluster.Client

// ClusterOptions describe a cluster. All are optional.
type ClusterOptions struct {
	// Context names the cluster in results.
	Context string
	// KubectlFlags are added to each suggested command so that it reaches this
	// cluster, such as {"--context", "prod-east"}.
	KubectlFlags []string
	// RESTMapper is called when a kind has to be discovered. By default the
	// cluster is asked, and the answer kept in memory.
	RESTMapper func() (meta.RESTMapper, error)
}

// NewCluster prepares a connection and sends nothing. config.Timeout is how long
// the server, or a credential plugin that cannot prompt, may stay silent. If it is
// zero, a silent server gets 10 seconds, and a plugin or a server that still answers
// its health check gets a minute. Requests are not rate-limited.
func NewCluster(config *rest.Config, opts ClusterOptions) (*Cluster, error) {
	origin := inventory.Origin{Context: opts.Context, KubectlFlags: opts.KubectlFlags}
	return cluster.New(config, origin, opts.RESTMapper)
}
