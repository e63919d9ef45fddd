package controlplane

import (
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"fmt"
	"net"
	"os"
	"time"

	authenticationv1 "k8s.io/api/authentication/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/keyutil"
)

const (
	certFile  = "server.crt"
	keyFile   = "server.key"
	tokenFile = "tokens.csv"
)

// writeCredentials writes the server's certificate and key, the administrator's token and a kubeconfig.
// One elliptic-curve key both serves and signs tokens, since RSA keys cost far more to make and to use.
func (p *Plane) writeCredentials() error {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return err
	}
	template := &x509.Certificate{
		Subject:               pkix.Name{CommonName: "test control plane"},
		IPAddresses:           []net.IP{net.IPv4(127, 0, 0, 1)},
		NotBefore:             time.Now().Add(-time.Hour),
		NotAfter:              time.Now().AddDate(0, 1, 0),
		KeyUsage:              x509.KeyUsageDigitalSignature | x509.KeyUsageCertSign,
		ExtKeyUsage:           []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
		IsCA:                  true,
		BasicConstraintsValid: true,
	}
	cert, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	if err != nil {
		return err
	}
	keyPEM, err := keyutil.MarshalPrivateKeyToPEM(key)
	if err != nil {
		return err
	}
	p.caPEM = pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: cert})
	p.adminToken = rand.Text()
	return errors.Join(
		os.WriteFile(p.path(certFile), p.caPEM, 0o600),
		os.WriteFile(p.path(keyFile), keyPEM, 0o600),
		os.WriteFile(p.path(tokenFile), []byte(p.adminToken+",admin,admin,system:masters\n"), 0o600),
		WriteKubeconfig(p.Kubeconfig(), Context{Name: ContextName, Config: p.Config()}),
	)
}

// ServiceAccountConfig returns a configuration that holds a token of an
// existing ServiceAccount, and so exactly its rights.
func (p *Plane) ServiceAccountConfig(ctx context.Context, namespace, name string) (*rest.Config, error) {
	const day = int64(24 * 60 * 60)
	request := &authenticationv1.TokenRequest{Spec: authenticationv1.TokenRequestSpec{ExpirationSeconds: new(day)}}
	reply, err := p.Client.CoreV1().ServiceAccounts(namespace).CreateToken(ctx, name, request, metav1.CreateOptions{})
	if err != nil {
		return nil, fmt.Errorf("requesting a token for %s/%s: %w", namespace, name, err)
	}
	config := p.Config()
	config.BearerToken = reply.Status.Token
	return config, nil
}

// markerRule is a right that every restricted user has. RBAC takes effect
// through a cache, and this right shows when it has.
var markerRule = rbacv1.PolicyRule{APIGroups: []string{"harness.test"}, Resources: []string{"markers"}, Verbs: []string{"get"}}

// RestrictedConfig returns the configuration of a new user who has only these
// rules, in one namespace or, for "", in all. They are in force on return.
func (p *Plane) RestrictedConfig(ctx context.Context, namespace string, rules ...rbacv1.PolicyRule) (*rest.Config, error) {
	account := &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{GenerateName: "restricted-"}}
	account, err := p.Client.CoreV1().ServiceAccounts(metav1.NamespaceDefault).Create(ctx, account, metav1.CreateOptions{})
	if err != nil {
		return nil, err
	}
	if err := p.grant(ctx, account, namespace, append([]rbacv1.PolicyRule{markerRule}, rules...)); err != nil {
		return nil, err
	}
	if err := p.awaitMarkerRule(ctx, account, namespace); err != nil {
		return nil, fmt.Errorf("waiting for the role to take effect: %w", err)
	}
	return p.ServiceAccountConfig(ctx, account.Namespace, account.Name)
}

// grant creates a role with these rules, and binds it to an account in one namespace or, for "", in all.
func (p *Plane) grant(ctx context.Context, account *corev1.ServiceAccount, namespace string, rules []rbacv1.PolicyRule) error {
	rbac := p.Client.RbacV1()
	meta := metav1.ObjectMeta{Name: account.Name}
	role, err := rbac.ClusterRoles().Create(ctx, &rbacv1.ClusterRole{ObjectMeta: meta, Rules: rules}, metav1.CreateOptions{})
	if err != nil {
		return err
	}
	ref := rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: "ClusterRole", Name: role.Name}
	subjects := []rbacv1.Subject{{Kind: rbacv1.ServiceAccountKind, Namespace: account.Namespace, Name: account.Name}}
	if namespace == "" {
		binding := &rbacv1.ClusterRoleBinding{ObjectMeta: meta, RoleRef: ref, Subjects: subjects}
		_, err = rbac.ClusterRoleBindings().Create(ctx, binding, metav1.CreateOptions{})
		return err
	}
	binding := &rbacv1.RoleBinding{ObjectMeta: meta, RoleRef: ref, Subjects: subjects}
	_, err = rbac.RoleBindings(namespace).Create(ctx, binding, metav1.CreateOptions{})
	return err
}

// awaitMarkerRule waits until the API server says that an account has the right in markerRule.
func (p *Plane) awaitMarkerRule(ctx context.Context, account *corev1.ServiceAccount, namespace string) error {
	review := &authorizationv1.SubjectAccessReview{Spec: authorizationv1.SubjectAccessReviewSpec{
		User: "system:serviceaccount:" + account.Namespace + ":" + account.Name,
		ResourceAttributes: &authorizationv1.ResourceAttributes{
			Namespace: namespace, Group: markerRule.APIGroups[0], Resource: markerRule.Resources[0], Verb: markerRule.Verbs[0],
		},
	}}
	return wait.PollUntilContextTimeout(ctx, probePeriod, startTimeout, true, func(ctx context.Context) (bool, error) {
		reply, err := p.Client.AuthorizationV1().SubjectAccessReviews().Create(ctx, review, metav1.CreateOptions{})
		if err != nil {
			return false, err
		}
		return reply.Status.Allowed, nil
	})
}
