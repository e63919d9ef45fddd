package cli

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/cli-runtime/pkg/genericclioptions"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/servicescale/kubectl-servicescale/internal/source/cluster"
	"github.com/servicescale/kubectl-servicescale/internal/text"
	"github.com/servicescale/kubectl-servicescale/internal/version"
	"github.com/servicescale/kubectl-servicescale/pkg/snapshot"
)

// newConfigFlags returns kubectl's connection flags, with the default timeout showing in --request-timeout.
func newConfigFlags() *genericclioptions.ConfigFlags {
	// As kubectl itself, so that a cluster with many CRDs is discovered quickly.
	const discoveryBurst, discoveryQPS = 300, 50
	flags := genericclioptions.NewConfigFlags(true).WithDiscoveryBurst(discoveryBurst).WithDiscoveryQPS(discoveryQPS)
	flags.Timeout = new(cluster.DefaultSilence.String())
	return flags
}

// connection is one cluster, not yet contacted.
type connection struct {
	cluster *cluster.Client
	context string
	// server is the API server's address, by which two contexts are known to be one cluster.
	server string
	// namespace is -n, or else the context's.
	namespace string
}

// connect prepares the named context or, with no name, what the connection flags say.
func (a *app) connect(context string) (connection, error) {
	flags := a.kube
	loader := flags.ToRawKubeConfigLoader()
	raw, err := loader.RawConfig()
	if err != nil {
		return connection{}, unreadableKubeconfig(err)
	}
	if context != "" {
		flags = a.flagsFor(context)
		loader = loaderFor(flags, &raw, loader.ConfigAccess())
	}
	contextName := cmp.Or(*flags.Context, raw.CurrentContext)
	config, err := loadRESTConfig(loader, flags, contextName)
	if err != nil {
		return connection{}, err
	}
	namespace, _, err := loader.Namespace()
	if err != nil {
		return connection{}, unusableKubeconfig(err)
	}
	client, err := a.newClusterClient(config, flags, contextName)
	return connection{cluster: client, context: contextName, server: config.Host, namespace: namespace}, err
}

// loadRESTConfig returns the settings from the kubeconfig and the flags or, if those name no cluster, from the pod that it runs in.
func loadRESTConfig(loader clientcmd.ClientConfig, flags *genericclioptions.ConfigFlags, contextName string) (*rest.Config, error) {
	config, err := loader.ClientConfig()
	namesCluster := contextName != "" || isAnyFlagSet(flags.APIServer, flags.ClusterName)
	// With nothing configured, client-go falls back on an insecure local port.
	isFallback := err == nil && !namesCluster && config.Host == clientcmd.ClusterDefaults.Server
	if isFallback || clientcmd.IsEmptyConfig(err) {
		config, err = inClusterConfig(flags)
	}
	if errors.Is(err, rest.ErrNotInCluster) {
		return nil, errors.New("no cluster is configured; " +
			"set KUBECONFIG or --kubeconfig and choose a context, or read a dump with --local -f FILE")
	}
	if err != nil {
		return nil, unusableKubeconfig(err)
	}
	return config, nil
}

// inClusterConfig uses a pod's ServiceAccount. client-go does so by itself only
// when no flag is set, and --request-timeout always is.
func inClusterConfig(flags *genericclioptions.ConfigFlags) (*rest.Config, error) {
	// Under --as, --token or --user, the pod's own rights are not what was asked for.
	if isAnyFlagSet(flags.Impersonate, flags.BearerToken, flags.AuthInfoName) {
		return nil, rest.ErrNotInCluster
	}
	config, err := rest.InClusterConfig()
	if err != nil {
		return nil, rest.ErrNotInCluster
	}
	config.Timeout, err = clientcmd.ParseTimeout(*flags.Timeout)
	return config, err
}

func isAnyFlagSet(flags ...*string) bool {
	return slices.ContainsFunc(flags, func(value *string) bool { return *value != "" })
}

// newClusterClient makes a client that warns on the console, and discovers kinds through kubectl's cache on disk.
func (a *app) newClusterClient(config *rest.Config, flags *genericclioptions.ConfigFlags, contextName string) (*cluster.Client, error) {
	config = rest.CopyConfig(config)
	config.UserAgent = version.Get().UserAgent()
	config.WarningHandler = a.console
	config.Timeout = a.clientTimeout(config.Timeout)

	var client *cluster.Client
	// The mapper is made on first use, so it can share the connection of the client that it belongs to.
	newMapper := func() (meta.RESTMapper, error) {
		shareConnection := func(*rest.Config) *rest.Config { return client.DiscoveryConfig() }
		return flags.WithWrapConfigFn(shareConnection).ToRESTMapper()
	}
	options := snapshot.ClusterOptions{Context: contextName, KubectlFlags: clusterFlagsToRepeat(flags), RESTMapper: newMapper}
	client, err := snapshot.NewCluster(config, options)
	return client, err
}

// clientTimeout turns the value of --request-timeout, where 0 means for ever, into a client's, where 0 means the defaults.
func (a *app) clientTimeout(flagValue time.Duration) time.Duration {
	switch {
	case !a.hasTimeout():
		return 0
	case flagValue == 0:
		return math.MaxInt64
	}
	return flagValue
}

// clusterFlagsToRepeat repeats the flags that chose the cluster, so that a suggested
// command cannot land on another. Credentials are never repeated.
func clusterFlagsToRepeat(flags *genericclioptions.ConfigFlags) []string {
	var words []string
	repeat := func(name, value string) {
		if value != "" {
			words = append(words, name, value)
		}
	}
	repeat("--kubeconfig", *flags.KubeConfig)
	repeat("--context", *flags.Context)
	repeat("--cluster", *flags.ClusterName)
	repeat("--server", text.Server(*flags.APIServer))
	return words
}
