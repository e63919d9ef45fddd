package controlplane

import (
	"errors"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
)

// ContextName is the one context in a Plane's own kubeconfig.
const ContextName = "test"

// Context is one entry of a kubeconfig.
type Context struct {
	Name      string
	Config    *rest.Config
	Namespace string
}

// WriteKubeconfig writes a kubeconfig whose current context is the first.
func WriteKubeconfig(path string, contexts ...Context) error {
	if len(contexts) == 0 {
		return errors.New("a kubeconfig needs at least one context")
	}
	file := clientcmdapi.NewConfig()
	file.CurrentContext = contexts[0].Name
	for _, c := range contexts {
		file.Clusters[c.Name] = &clientcmdapi.Cluster{Server: c.Config.Host, CertificateAuthorityData: c.Config.CAData}
		file.AuthInfos[c.Name] = &clientcmdapi.AuthInfo{Token: c.Config.BearerToken}
		file.Contexts[c.Name] = &clientcmdapi.Context{Cluster: c.Name, AuthInfo: c.Name, Namespace: c.Namespace}
	}
	return clientcmd.WriteToFile(*file, path)
}
