package standin

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
)

// The one external metric that StartMetrics serves, in every namespace.
const (
	MetricName  = "requests_per_second"
	MetricValue = 1200
	// MetricAnnotation on a namespace gives the metric another value there.
	MetricAnnotation = "test/" + MetricName
	// MetricLabel, as the only label in a metric's selector, gives the value for that HPA alone.
	MetricLabel = "value"
)

const metricsAPI = "external.metrics.k8s.io/v1beta1"

// StartMetrics serves the external metrics API on loopback and registers it, so
// that the real HPA controller has a load to follow. Call it from Options.Setup.
func StartMetrics(ctx context.Context, client kubernetes.Interface) (stop func(), err error) {
	return serveAPI(ctx, client, metricsAPI, metricsHandler(client))
}

// serveAPI starts a server on loopback, and registers it for a group and version.
func serveAPI(ctx context.Context, client kubernetes.Interface, api string, handler http.Handler) (stop func(), err error) {
	server := httptest.NewUnstartedServer(handler)
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	port := server.Listener.Addr().(*net.TCPAddr).Port
	if err := registerAPI(ctx, client, api, port); err != nil {
		server.Close()
		return nil, fmt.Errorf("registering %s: %w", api, err)
	}
	return server.Close, nil
}

// metricsHandler serves the API's discovery document, and the value of the metric.
func metricsHandler(client kubernetes.Interface) http.Handler {
	const (
		discovery = `{"apiVersion":"v1","kind":"APIResourceList","groupVersion":%q,` +
			`"resources":[{"name":%q,"namespaced":true,"kind":"ExternalMetricValueList","verbs":["get"]}]}`
		values = `{"apiVersion":%q,"kind":"ExternalMetricValueList","items":[{"metricName":%q,"value":%q}]}`
	)
	mux := http.NewServeMux()
	mux.HandleFunc("GET /apis/"+metricsAPI, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, discovery, metricsAPI, MetricName)
	})
	mux.HandleFunc("GET /apis/"+metricsAPI+"/namespaces/{namespace}/"+MetricName, func(w http.ResponseWriter, r *http.Request) {
		value, isSelected := strings.CutPrefix(r.URL.Query().Get("labelSelector"), MetricLabel+"=")
		if !isSelected {
			value = metricValue(r.Context(), client, r.PathValue("namespace"))
		}
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, values, metricsAPI, MetricName, value)
	})
	return mux
}

// metricValue returns the namespace's MetricAnnotation, or else MetricValue.
func metricValue(ctx context.Context, client kubernetes.Interface, name string) string {
	namespace, err := client.CoreV1().Namespaces().Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return strconv.Itoa(MetricValue)
	}
	return cmp.Or(namespace.Annotations[MetricAnnotation], strconv.Itoa(MetricValue))
}

// registerAPI points the API server at a port on loopback, and waits until it serves a group and version from there.
func registerAPI(ctx context.Context, client kubernetes.Interface, api string, port int) error {
	group, version, _ := strings.Cut(api, "/")
	name := strings.ReplaceAll(group, ".", "-")
	// An Endpoints object may not hold a loopback address; a name may.
	_, err := client.CoreV1().Services(metav1.NamespaceSystem).Create(ctx, &corev1.Service{
		ObjectMeta: metav1.ObjectMeta{Name: name},
		Spec:       corev1.ServiceSpec{Type: corev1.ServiceTypeExternalName, ExternalName: "localhost"},
	}, metav1.CreateOptions{})
	if err != nil {
		return err
	}
	service := fmt.Appendf(nil, `{"metadata":{"name":"%[1]s.%[2]s"},"spec":{"group":%[2]q,`+
		`"version":%[1]q,"groupPriorityMinimum":100,"versionPriority":100,"insecureSkipTLSVerify":true,`+
		`"service":{"namespace":"kube-system","name":%[3]q,"port":%[4]d}}}`, version, group, name, port)
	if err := postJSON(ctx, client, "/apis/apiregistration.k8s.io/v1/apiservices", service); err != nil {
		return err
	}
	return waitUntilServed(ctx, func(ctx context.Context) error {
		return client.Discovery().RESTClient().Get().AbsPath("/apis/" + api).MaxRetries(0).Do(ctx).Error()
	})
}
