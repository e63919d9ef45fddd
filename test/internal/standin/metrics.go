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
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/kubernetes"
)

// The one external metric that StartMetrics serves, in every namespace.
const (
	MetricName  = "requests_per_second"
	MetricValue = 1200
	// MetricAnnotation on a namespace gives the metric another value there.
	MetricAnnotation = "test/" + MetricName
)

const metricsAPI = "external.metrics.k8s.io/v1beta1"

// StartMetrics serves the external metrics API on loopback and registers it, so
// that the real HPA controller has a load to follow. Call it from Options.Setup.
func StartMetrics(ctx context.Context, client kubernetes.Interface) (stop func(), err error) {
	mux := http.NewServeMux()
	serve := func(path string, body func(*http.Request) string) {
		mux.HandleFunc("GET /apis/"+metricsAPI+path, func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Content-Type", "application/json")
			_, _ = io.WriteString(w, body(r))
		})
	}
	serve("", func(*http.Request) string {
		return fmt.Sprintf(`{"apiVersion":"v1","kind":"APIResourceList","groupVersion":%q,`+
			`"resources":[{"name":%q,"namespaced":true,"kind":"ExternalMetricValueList","verbs":["get"]}]}`, metricsAPI, MetricName)
	})
	serve("/namespaces/{namespace}/"+MetricName, func(r *http.Request) string {
		value := strconv.Itoa(MetricValue)
		if namespace, err := client.CoreV1().Namespaces().Get(r.Context(), r.PathValue("namespace"), metav1.GetOptions{}); err == nil {
			value = cmp.Or(namespace.Annotations[MetricAnnotation], value)
		}
		return fmt.Sprintf(`{"apiVersion":%q,"kind":"ExternalMetricValueList","items":[{"metricName":%q,"value":%q}]}`, metricsAPI, MetricName, value)
	})
	server := httptest.NewUnstartedServer(mux)
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	if err := registerMetrics(ctx, client, server.Listener.Addr().(*net.TCPAddr).Port); err != nil {
		server.Close()
		return nil, fmt.Errorf("registering the metrics API: %w", err)
	}
	return server.Close, nil
}

func registerMetrics(ctx context.Context, client kubernetes.Interface, port int) error {
	// An Endpoints object may not hold a loopback address; a name may.
	_, err := client.CoreV1().Services(metav1.NamespaceSystem).Create(ctx, &corev1.Service{
		ObjectMeta: metav1.ObjectMeta{Name: "metrics"},
		Spec:       corev1.ServiceSpec{Type: corev1.ServiceTypeExternalName, ExternalName: "localhost"},
	}, metav1.CreateOptions{})
	if err != nil {
		return err
	}
	api := client.Discovery().RESTClient()
	service := fmt.Appendf(nil, `{"metadata":{"name":"v1beta1.external.metrics.k8s.io"},"spec":{"group":"external.metrics.k8s.io",`+
		`"version":"v1beta1","groupPriorityMinimum":100,"versionPriority":100,"insecureSkipTLSVerify":true,`+
		`"service":{"namespace":"kube-system","name":"metrics","port":%d}}}`, port)
	err = api.Post().AbsPath("/apis/apiregistration.k8s.io/v1/apiservices").SetHeader("Content-Type", "application/json").Body(service).Do(ctx).Error()
	if err != nil {
		return err
	}
	return wait.PollUntilContextTimeout(ctx, retryDelay, 2*time.Minute, true, func(ctx context.Context) (bool, error) {
		return api.Get().AbsPath("/apis/"+metricsAPI).MaxRetries(0).Do(ctx).Error() == nil, nil
	})
}
