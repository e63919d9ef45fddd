package cluster

import (
	"crypto/tls"
	"errors"
	"net/http"
	"path/filepath"
	"strings"
	"sync/atomic"

	"k8s.io/client-go/pkg/apis/clientauthentication"
	"k8s.io/client-go/plugin/pkg/client/auth/exec"
	"k8s.io/client-go/rest"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	clienttransport "k8s.io/client-go/transport"
)

// authenticator drives client-go's, which speaks the exec protocol and knows when a
// credential expires. Left in a transport, that one runs its plugin inside whichever
// request comes next, again after each failure, and heeds no context.
//
// It is not safe for concurrent use.
type authenticator struct {
	*exec.Authenticator
	// settings are read by client-go before each run. Between runs they forbid one.
	settings *clientcmdapi.ExecConfig
	mode     clientcmdapi.ExecInteractiveMode
	// hooks are what client-go would add to a transport.
	hooks clienttransport.Config
}

// credential is what one run of a plugin gave.
type credential struct {
	authorization string
	certificate   *tls.Certificate
	// cameExpired is what a wrong clock leads to. The server may accept it all the same.
	cameExpired bool
	rejected    atomic.Bool
}

// newAuthenticator gets the same Authenticator for configs that share a credential.
// Only the first to get it has its settings.
func newAuthenticator(config *rest.Config) (a *authenticator, err error) {
	var cluster *clientauthentication.Cluster
	if config.ExecProvider.ProvideClusterInfo {
		if cluster, err = rest.ConfigToExecCluster(config); err != nil {
			return nil, err
		}
	}
	a = &authenticator{settings: config.ExecProvider.DeepCopy(), mode: config.ExecProvider.InteractiveMode}
	// Being part of client-go's key, this also keeps other clients in the process apart.
	a.settings.StdinUnavailableMessage = "the screen is using it, so quit and start again"
	if a.Authenticator, err = exec.GetAuthenticator(a.settings, cluster); err != nil {
		return nil, err
	}
	a.forbidRuns()
	return a, a.UpdateTransportConfig(&a.hooks)
}

// forbidRuns has client-go return an error where it would run the plugin.
func (a *authenticator) forbidRuns() {
	a.settings.InteractiveMode, a.settings.StdinUnavailable = clientcmdapi.AlwaysExecInteractiveMode, true
}

// hasCredential is false before the first run, and after an expiry.
func (a *authenticator) hasCredential() bool {
	_, err := a.hooks.TLS.GetCertHolder.GetCert()
	return err == nil
}

// run runs the plugin once. If it fails to replace a credential that has not expired,
// client-go keeps the old one and the error to itself.
func (a *authenticator) run(withStdin bool) (*credential, error) {
	status := http.StatusOK
	if a.hasCredential() {
		status = http.StatusUnauthorized
	}
	a.settings.InteractiveMode, a.settings.StdinUnavailable = a.mode, !withStdin
	authorization, err := a.authorize(status)
	if a.forbidRuns(); err != nil {
		cause := strings.TrimPrefix(err.Error(), "getting credentials: ")
		return nil, errors.New(strings.TrimPrefix(cause, "exec: executable "+filepath.Clean(a.settings.Command)+" "))
	}
	cred := &credential{}
	if cred.certificate, err = a.hooks.TLS.GetCertHolder.GetCert(); err == nil {
		cred.authorization, err = a.authorize(http.StatusOK)
	}
	if err != nil && authorization == "" {
		return nil, errors.New("its certificate has already expired, by this machine's clock")
	} else if err != nil {
		cred.authorization, cred.cameExpired = authorization, true
	}
	return cred, nil
}

// authorize returns the header that client-go gives a request, which is sent nowhere
// and answered with status. A 401 makes client-go replace the credential.
func (a *authenticator) authorize(status int) (string, error) {
	request := &http.Request{Header: http.Header{}}
	response, err := a.hooks.WrapTransport(answerWith(status)).RoundTrip(request)
	if err != nil {
		return "", err
	}
	return request.Header.Get("Authorization"), response.Body.Close()
}

type answerWith int

func (status answerWith) RoundTrip(*http.Request) (*http.Response, error) {
	return &http.Response{StatusCode: int(status), Body: http.NoBody}, nil
}
