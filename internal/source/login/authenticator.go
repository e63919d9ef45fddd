package login

import (
	"crypto/tls"
	"errors"
	"net/http"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"k8s.io/client-go/pkg/apis/clientauthentication"
	"k8s.io/client-go/plugin/pkg/client/auth/exec"
	"k8s.io/client-go/rest"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	clienttransport "k8s.io/client-go/transport"
)

// authenticator wraps client-go's Authenticator, so that only a login can give the
// plugin standard input, and so that the screen is drawn again after the plugin has run.
// Any of its calls may run the plugin, and blocks for as long as that takes.
type authenticator struct {
	*exec.Authenticator
	// hooks holds what client-go adds to the settings of a transport.
	hooks clienttransport.Config

	// mutex is held during each call of client-go, which reads settings before it runs the plugin.
	// Only ensureCredential ever clears settings.StdinUnavailable, so no other call can give the plugin the keyboard.
	mutex    sync.Mutex
	lockedAt time.Time
	settings *clientcmdapi.ExecConfig
}

// newAuthenticator wraps the Authenticator that client-go keeps for a config's credential.
// A cached Authenticator goes on reading the settings of its first wrapper, so pluginFor discards any later wrapper.
func newAuthenticator(config *rest.Config) (*authenticator, error) {
	var cluster *clientauthentication.Cluster
	var err error
	if config.ExecProvider.ProvideClusterInfo {
		cluster, err = rest.ConfigToExecCluster(config)
		if err != nil {
			return nil, err
		}
	}
	a := &authenticator{settings: config.ExecProvider.DeepCopy()}
	a.settings.StdinUnavailable = true
	// The message is part of client-go's cache key, so it also keeps other clients in the process apart.
	a.settings.StdinUnavailableMessage = "the screen is using it, so quit and start again"
	a.Authenticator, err = exec.GetAuthenticator(a.settings, cluster)
	if err != nil {
		return nil, err
	}
	return a, a.UpdateTransportConfig(&a.hooks)
}

func (a *authenticator) lock() {
	a.mutex.Lock()
	a.lockedAt = time.Now()
}

// unlock releases the mutex, and redraws the screen if the plugin may have printed on it. client-go does
// not say whether it ran the plugin, but it returns a cached credential far sooner than a process can start.
func (a *authenticator) unlock() {
	const shortestRun = 300 * time.Microsecond
	mayHaveRun := time.Since(a.lockedAt) >= shortestRun
	a.mutex.Unlock()
	if mayHaveRun {
		Terminal.startRedraw()
	}
}

// ensureCredential runs the plugin through client-go, unless client-go holds a credential that has not expired.
func (a *authenticator) ensureCredential(input stdin) error {
	a.lock()
	defer a.unlock()
	a.settings.StdinUnavailable = input == withoutStdin
	// This is client-go's only way to get a credential without a request. It gets a token too.
	_, err := a.hooks.TLS.GetCertHolder.GetCert()
	a.settings.StdinUnavailable = true
	return a.shorten(err)
}

// roundTrip passes a request through client-go's transport, which adds the token, calls next,
// and replaces the credential if the reply is a 401. Other calls may go on while next runs.
func (a *authenticator) roundTrip(request *http.Request, next roundTripperFunc) (*http.Response, error) {
	var unlocked roundTripperFunc = func(authorized *http.Request) (*http.Response, error) {
		a.unlock()
		defer a.lock()
		return next(authorized)
	}
	a.lock()
	defer a.unlock()
	response, err := a.hooks.WrapTransport(unlocked).RoundTrip(request)
	return response, a.shorten(err)
}

// provideCertificates changes a transport's settings to take the client certificate from the plugin,
// and to dial through client-go, which closes the connections when the certificate is replaced.
func (a *authenticator) provideCertificates(settings *clienttransport.Config) error {
	hooks := clienttransport.Config{DialHolder: settings.DialHolder}
	if err := a.UpdateTransportConfig(&hooks); err != nil {
		return err
	}
	settings.DialHolder = hooks.DialHolder
	settings.TLS.GetCertHolder = &clienttransport.GetCertHolder{GetCert: func() (*tls.Certificate, error) {
		a.lock()
		defer a.unlock()
		return hooks.TLS.GetCertHolder.GetCert()
	}}
	return nil
}

// shorten removes the words at the start of client-go's error that Error would repeat. It passes nil on.
func (a *authenticator) shorten(err error) error {
	if err == nil {
		return nil
	}
	cause := strings.TrimPrefix(err.Error(), "getting credentials: ")
	cause = strings.TrimPrefix(cause, "exec: executable "+filepath.Clean(a.settings.Command)+" ")
	return errors.New(cause)
}

type roundTripperFunc func(*http.Request) (*http.Response, error)

func (f roundTripperFunc) RoundTrip(request *http.Request) (*http.Response, error) { return f(request) }
