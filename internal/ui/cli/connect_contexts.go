package cli

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/cli-runtime/pkg/genericclioptions"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
)

// matchContexts expands the names and globs of --contexts, and returns the contexts sorted. A pattern that
// matches nothing is an error, since a misspelt cluster would be left out of a failover.
func (a *app) matchContexts(patterns []string) ([]string, error) {
	if choosesOneCluster(a.kube) {
		return nil, errors.New("--contexts takes each cluster from the kubeconfig, " +
			"so it cannot go with --context, --cluster, --server or credentials")
	}
	raw, err := a.kube.ToRawKubeConfigLoader().RawConfig()
	if err != nil {
		return nil, unreadableKubeconfig(err)
	}
	matched := sets.New[string]()
	for _, pattern := range patterns {
		names, err := contextsMatching(&raw, pattern)
		if err != nil {
			return nil, err
		}
		matched.Insert(names...)
	}
	return sets.List(matched), nil
}

// choosesOneCluster reports whether any flag is set that makes sense for only one cluster.
func choosesOneCluster(flags *genericclioptions.ConfigFlags) bool {
	return isAnyFlagSet(flags.Context, flags.ClusterName, flags.APIServer, flags.TLSServerName,
		flags.BearerToken, flags.CAFile, flags.CertFile, flags.KeyFile)
}

// contextsMatching returns the contexts whose names match a glob with * and ?, or an error if there are none.
func contextsMatching(kubeconfig *clientcmdapi.Config, pattern string) ([]string, error) {
	// path.Match would not do: its star stops at the slashes that cloud providers put in names.
	quoted := regexp.QuoteMeta(strings.TrimSpace(pattern))
	expression := strings.NewReplacer(`\*`, ".*", `\?`, ".").Replace(quoted)
	glob, err := regexp.Compile("^" + expression + "$")
	if err != nil {
		return nil, fmt.Errorf("--contexts: %q is not a name or a glob: %w", pattern, err)
	}
	var names []string
	for name := range kubeconfig.Contexts {
		if glob.MatchString(name) {
			names = append(names, name)
		}
	}
	if len(names) == 0 {
		return nil, fmt.Errorf("no context matches %q; list them with: kubectl config get-contexts", pattern)
	}
	return names, nil
}

// flagsFor returns the connection flags for one of --contexts. It keeps those that make sense for every cluster alike.
func (a *app) flagsFor(context string) *genericclioptions.ConfigFlags {
	given := a.kube
	flags := newConfigFlags()
	flags.Context = &context
	flags.KubeConfig = given.KubeConfig
	flags.CacheDir = given.CacheDir
	flags.Namespace = given.Namespace
	flags.Timeout = given.Timeout
	flags.AuthInfoName = given.AuthInfoName
	flags.DisableCompression = given.DisableCompression
	flags.ProxyURL = given.ProxyURL
	flags.Insecure = given.Insecure
	flags.Impersonate = given.Impersonate
	flags.ImpersonateUID = given.ImpersonateUID
	flags.ImpersonateGroup = given.ImpersonateGroup
	flags.ImpersonateUserExtra = given.ImpersonateUserExtra
	return flags
}

// loaderFor returns a loader like the flags' own, which would parse the kubeconfig again for each context.
// Only a deferred loader gives a context with no namespace that of the pod it runs in, as kubectl does.
func loaderFor(flags *genericclioptions.ConfigFlags, raw *clientcmdapi.Config, files clientcmd.ConfigAccess) clientcmd.ClientConfig {
	parsed := parsedKubeconfig{ConfigAccess: files, raw: raw}
	return clientcmd.NewNonInteractiveDeferredLoadingClientConfig(parsed, overridesOf(flags))
}

// parsedKubeconfig is a clientcmd.ClientConfigLoader for a kubeconfig that has been read already.
type parsedKubeconfig struct {
	clientcmd.ConfigAccess
	raw *clientcmdapi.Config
}

func (p parsedKubeconfig) Load() (*clientcmdapi.Config, error) { return p.raw, nil }

func (parsedKubeconfig) IsDefaultConfig(*rest.Config) bool { return false }

// overridesOf turns the flags that flagsFor keeps into overrides of the kubeconfig.
func overridesOf(flags *genericclioptions.ConfigFlags) *clientcmd.ConfigOverrides {
	userExtra := map[string][]string{}
	for _, pair := range *flags.ImpersonateUserExtra {
		if key, value, ok := strings.Cut(pair, "="); ok {
			userExtra[key] = append(userExtra[key], value)
		}
	}
	return &clientcmd.ConfigOverrides{
		CurrentContext:  *flags.Context,
		Timeout:         *flags.Timeout,
		ClusterDefaults: clientcmd.ClusterDefaults,
		Context:         clientcmdapi.Context{AuthInfo: *flags.AuthInfoName, Namespace: *flags.Namespace},
		ClusterInfo: clientcmdapi.Cluster{
			InsecureSkipTLSVerify: *flags.Insecure,
			DisableCompression:    *flags.DisableCompression,
			ProxyURL:              *flags.ProxyURL,
		},
		AuthInfo: clientcmdapi.AuthInfo{
			Impersonate:          *flags.Impersonate,
			ImpersonateUID:       *flags.ImpersonateUID,
			ImpersonateGroups:    *flags.ImpersonateGroup,
			ImpersonateUserExtra: userExtra,
		},
	}
}
