package standin

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/client-go/kubernetes"
)

const podMetricsAPI = "metrics.k8s.io/v1beta1"

// PodMetrics stands in for metrics-server. A pod has no metrics until Set gives it some.
type PodMetrics struct {
	mu   sync.Mutex
	pods []podUsage
}

// ContainerUsage is what one container uses.
type ContainerUsage struct {
	Name  string              `json:"name"`
	Usage corev1.ResourceList `json:"usage"`
}

type podUsage struct {
	Metadata   metav1.ObjectMeta `json:"metadata"`
	Timestamp  metav1.Time       `json:"timestamp"`
	Window     metav1.Duration   `json:"window"`
	Containers []ContainerUsage  `json:"containers"`
}

type podUsageList struct {
	metav1.TypeMeta `json:",inline"`
	Items           []podUsage `json:"items"`
}

// Start serves the resource metrics API on loopback and registers it. Call it from Options.Setup.
func (m *PodMetrics) Start(ctx context.Context, client kubernetes.Interface) (stop func(), err error) {
	const discovery = `{"apiVersion":"v1","kind":"APIResourceList","groupVersion":%q,` +
		`"resources":[{"name":"pods","namespaced":true,"kind":"PodMetrics","verbs":["get","list"]}]}`
	mux := http.NewServeMux()
	mux.HandleFunc("GET /apis/"+podMetricsAPI, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, discovery, podMetricsAPI)
	})
	mux.HandleFunc("GET /apis/"+podMetricsAPI+"/namespaces/{namespace}/pods", m.list)
	return serveAPI(ctx, client, podMetricsAPI, mux)
}

// Set gives a pod its usage, once.
func (m *PodMetrics) Set(pod *corev1.Pod, containers []ContainerUsage) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.pods = append(m.pods, podUsage{
		Metadata:   metav1.ObjectMeta{Namespace: pod.Namespace, Name: pod.Name, Labels: pod.Labels},
		Timestamp:  metav1.Now(),
		Window:     metav1.Duration{Duration: 15 * time.Second},
		Containers: containers,
	})
}

func (m *PodMetrics) list(w http.ResponseWriter, r *http.Request) {
	selector, err := labels.Parse(r.URL.Query().Get("labelSelector"))
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	list := podUsageList{TypeMeta: metav1.TypeMeta{APIVersion: podMetricsAPI, Kind: "PodMetricsList"}}
	m.mu.Lock()
	for _, pod := range m.pods {
		if pod.Metadata.Namespace == r.PathValue("namespace") && selector.Matches(labels.Set(pod.Metadata.Labels)) {
			list.Items = append(list.Items, pod)
		}
	}
	m.mu.Unlock()
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(list)
}
