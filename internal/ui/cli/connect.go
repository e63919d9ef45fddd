package cli

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/cli-runtime/pkg/genericclioptions"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/servicescale/kubectl-servicescale/internal/source/cluster"
	"github.com/servicescale/kubectl-servicescale/internal/text"
	"github.com/servicescale/kubectl-servicescale/internal/version"
	"github.com/servicescale/kubectl-servicescale/pkg/snapshot"
)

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
	// namespace is -n, or else the context's.
	namespace string
}

// connect prepares the named context or, with no name, what the connection flags say.
func (a *app) connect(context string) (c connection, err error) {
	flags, loader := a.kube, a.kube.ToRawKubeConfigLoader()
	raw, err := loader.RawConfig()
	if err != nil {
		return c, unreadableKubeconfig(err)
	}
	if context != "" {
		flags = a.flagsFor(context)
		loader = loaderFor(flags, &raw, loader.ConfigAccess())
	}
	name := cmp.Or(*flags.Context, raw.CurrentContext)
	config, err := loader.ClientConfig()
	// With nothing configured, client-go falls back on an insecure local port.
	unconfigured := err == nil && name == "" && *flags.APIServer == "" && *flags.ClusterName == "" && config.Host == clientcmd.ClusterDefaults.Server
	if unconfigured || clientcmd.IsEmptyConfig(err) {
		config, err = inClusterConfig(flags)
	}
	if errors.Is(err, rest.ErrNotInCluster) {
		return c, errors.New("no cluster is configured; set KUBECONFIG or --kubeconfig and choose a context, or read a dump with --local -f FILE")
	} else if err != nil {
		return c, unusableKubeconfig(err)
	}
	namespace, _, err := loader.Namespace()
	if err != nil {
		return c, unusableKubeconfig(err)
	}
	config = rest.CopyConfig(config)
	config.UserAgent, config.WarningHandler = version.Get().UserAgent(), a.console
	if config.Timeout = cmp.Or(config.Timeout, math.MaxInt64); !a.hasTimeout() {
		config.Timeout = 0
	}
	c = connection{context: name, namespace: namespace}
	c.cluster, err = snapshot.NewCluster(config, snapshot.ClusterOptions{Context: name, KubectlFlags: pasteFlags(flags), RESTMapper: func() (meta.RESTMapper, error) {
		// kubectl's cache on disk, over this connection.
		return flags.WithWrapConfigFn(func(*rest.Config) *rest.Config { return c.cluster.DiscoveryConfig() }).ToRESTMapper()
	}})
	return c, err
}

// inClusterConfig uses a pod's ServiceAccount. client-go does so by itself only
// when no flag is set, and --request-timeout always is.
func inClusterConfig(flags *genericclioptions.ConfigFlags) (*rest.Config, error) {
	// Under --as or --token, the pod's own rights are not what was asked for.
	if *flags.Impersonate+*flags.BearerToken+*flags.AuthInfoName != "" {
		return nil, rest.ErrNotInCluster
	}
	config, err := rest.InClusterConfig()
	if err != nil {
		return nil, rest.ErrNotInCluster
	}
	config.Timeout, err = clientcmd.ParseTimeout(*flags.Timeout)
	return config, err
}

// flagsFor keeps the flags that make sense for every cluster alike.
func (a *app) flagsFor(context string) *genericclioptions.ConfigFlags {
	flags, given := newConfigFlags(), a.kube
	flags.Context = &context
	flags.KubeConfig, flags.CacheDir, flags.Namespace, flags.Timeout = given.KubeConfig, given.CacheDir, given.Namespace, given.Timeout
	flags.AuthInfoName, flags.DisableCompression, flags.ProxyURL, flags.Insecure = given.AuthInfoName, given.DisableCompression, given.ProxyURL, given.Insecure
	flags.Impersonate, flags.ImpersonateUID = given.Impersonate, given.ImpersonateUID
	flags.ImpersonateGroup, flags.ImpersonateUserExtra = given.ImpersonateGroup, given.ImpersonateUserExtra
	return flags
}

// loaderFor does as the flags' own loader, which would parse the kubeconfig again for each context.
// Only a deferred one gives a context with no namespace that of the pod it runs in, as kubectl does.
func loaderFor(flags *genericclioptions.ConfigFlags, raw *clientcmdapi.Config, files clientcmd.ConfigAccess) clientcmd.ClientConfig {
	return clientcmd.NewNonInteractiveDeferredLoadingClientConfig(parsedKubeconfig{files, raw}, overridesOf(flags))
}

type parsedKubeconfig struct {
	clientcmd.ConfigAccess
	raw *clientcmdapi.Config
}

func (p parsedKubeconfig) Load() (*clientcmdapi.Config, error) { return p.raw, nil }

func (parsedKubeconfig) IsDefaultConfig(*rest.Config) bool { return false }

// overridesOf covers the flags that flagsFor keeps.
func overridesOf(flags *genericclioptions.ConfigFlags) *clientcmd.ConfigOverrides {
	extra := map[string][]string{}
	for _, pair := range *flags.ImpersonateUserExtra {
		if key, value, ok := strings.Cut(pair, "="); ok {
			extra[key] = append(extra[key], value)
		}
	}
	return &clientcmd.ConfigOverrides{
		CurrentContext: *flags.Context, Timeout: *flags.Timeout, ClusterDefaults: clientcmd.ClusterDefaults,
		Context:     clientcmdapi.Context{AuthInfo: *flags.AuthInfoName, Namespace: *flags.Namespace},
		ClusterInfo: clientcmdapi.Cluster{InsecureSkipTLSVerify: *flags.Insecure, DisableCompression: *flags.DisableCompression, ProxyURL: *flags.ProxyURL},
		AuthInfo: clientcmdapi.AuthInfo{
			Impersonate: *flags.Impersonate, ImpersonateUID: *flags.ImpersonateUID, ImpersonateGroups: *flags.ImpersonateGroup, ImpersonateUserExtra: extra,
		},
	}
}

// pasteFlags repeats the flags that chose the cluster, so that a suggested
// command cannot land on another. Credentials are never repeated.
func pasteFlags(flags *genericclioptions.ConfigFlags) []string {
	var words []string
	for _, flag := range [][2]string{
		{"--kubeconfig", *flags.KubeConfig}, {"--context", *flags.Context}, {"--cluster", *flags.ClusterName}, {"--server", text.Server(*flags.APIServer)},
	} {
		if flag[1] != "" {
			words = append(words, flag[:]...)
		}
	}
	return words
}

// matchContexts expands the names and globs of --contexts. One that matches
// nothing is an error, since a misspelt cluster would be left out of a failover.
func (a *app) matchContexts(patterns []string) ([]string, error) {
	if kube := a.kube; *kube.Context+*kube.ClusterName+*kube.APIServer+*kube.BearerToken+*kube.CAFile+*kube.CertFile+*kube.KeyFile+*kube.TLSServerName != "" {
		return nil, errors.New("--contexts takes each cluster from the kubeconfig, so it cannot go with --context, --cluster, --server or credentials")
	}
	raw, err := a.kube.ToRawKubeConfigLoader().RawConfig()
	if err != nil {
		return nil, unreadableKubeconfig(err)
	}
	var matched []string
	for _, pattern := range patterns {
		// Not path.Match: its star stops at the slashes that cloud providers put in names.
		expression := strings.NewReplacer(`\*`, ".*", `\?`, ".").Replace(regexp.QuoteMeta(strings.TrimSpace(pattern)))
		glob, err := regexp.Compile("^" + expression + "$")
		if err != nil {
			return nil, fmt.Errorf("--contexts: %q is not a name or a glob: %w", pattern, err)
		}
		names := slices.DeleteFunc(slices.Collect(maps.Keys(raw.Contexts)), func(name string) bool { return !glob.MatchString(name) })
		if len(names) == 0 {
			return nil, fmt.Errorf("no context matches %q; list them with: kubectl config get-contexts", pattern)
		}
		matched = append(matched, names...)
	}
	slices.Sort(matched)
	return slices.Compact(matched), nil
}
