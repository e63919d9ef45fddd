package main

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// fleet is Deployments with three revisions each, as their controller would
// leave them. One in a hundred is stuck.
type fleet struct {
	size, namespaces int
}

const (
	revisions = 3
	podsEach  = 5
)

// The fleet is in four waves, numbered from 0.
const (
	// failoverWave is the wave that the failover doubles.
	failoverWave = 0
	// noWave is the wave of a service outside the fleet.
	noWave = 9
)

// service is one Deployment of a fleet.
type service struct {
	name, namespace string
	replicas        int32
	// wave puts a quarter of the fleet under one label, for the failover.
	wave  int
	stuck bool
	// autoscaled is true of half of the failoverWave.
	autoscaled bool
	// needs is nil outside a fitFleet.
	needs *needs
}

func (f fleet) services() []service {
	services := make([]service, f.size)
	for i := range services {
		services[i] = service{
			name:       fmt.Sprintf("svc-%05d", i),
			namespace:  fmt.Sprintf("team-%02d", (i+i/100)%f.namespaces),
			replicas:   podsEach,
			wave:       i % 4,
			stuck:      i%100 == 99,
			autoscaled: i%8 == 0,
		}
	}
	return services
}

// stuck returns NAMESPACE/NAME of each stuck Deployment, sorted.
func (f fleet) stuck() []string {
	var names []string
	for _, s := range f.services() {
		if s.stuck {
			names = append(names, s.namespace+"/"+s.name)
		}
	}
	slices.Sort(names)
	return names
}

// digest returns hex digits that look random, and are the same in every run.
func (s service) digest(purpose string, revision int) string {
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Append(nil, s.name, purpose, revision)))
}

// uidFrom lays out the start of a digest as a UID.
func uidFrom(digest string) types.UID {
	return types.UID(digest[:8] + "-" + digest[8:12] + "-" + digest[12:16] + "-" + digest[16:20] + "-" + digest[20:32])
}

func (s service) labels() map[string]string {
	return map[string]string{"app": s.name, "team": s.namespace, "wave": strconv.Itoa(s.wave)}
}

// meta returns the metadata of the service's Deployment or of one of its ReplicaSets.
func (s service) meta(name string, revision int) metav1.ObjectMeta {
	return metav1.ObjectMeta{
		Name: name, Namespace: s.namespace, Labels: s.labels(), Generation: 1,
		UID:               uidFrom(s.digest(name, revision)),
		CreationTimestamp: metav1.Date(2025, time.January, revision, 10, 0, 0, 0, time.UTC),
		Annotations:       map[string]string{"deployment.kubernetes.io/revision": strconv.Itoa(revision)},
	}
}

func (s service) deployment() *appsv1.Deployment {
	quarter := new(intstr.FromString("25%"))
	deployment := &appsv1.Deployment{
		TypeMeta:   metav1.TypeMeta{APIVersion: "apps/v1", Kind: "Deployment"},
		ObjectMeta: s.meta(s.name, revisions),
		Spec: appsv1.DeploymentSpec{
			Replicas: &s.replicas, Template: s.template(revisions),
			Selector: &metav1.LabelSelector{MatchLabels: map[string]string{"app": s.name}},
			Strategy: appsv1.DeploymentStrategy{
				Type:          appsv1.RollingUpdateDeploymentStrategyType,
				RollingUpdate: &appsv1.RollingUpdateDeployment{MaxSurge: quarter, MaxUnavailable: quarter},
			},
			RevisionHistoryLimit: new(int32(10)), ProgressDeadlineSeconds: new(int32(600)),
		},
		Status: appsv1.DeploymentStatus{
			ObservedGeneration: 1, Replicas: s.replicas, ReadyReplicas: s.replicas, AvailableReplicas: s.replicas,
		},
	}
	if !s.stuck {
		deployment.Status.UpdatedReplicas = s.replicas
	}
	deployment.Status.Conditions = []appsv1.DeploymentCondition{
		{Type: appsv1.DeploymentAvailable, Reason: "MinimumReplicasAvailable", Message: "Deployment has minimum availability."},
		{
			Type: appsv1.DeploymentProgressing, Reason: "NewReplicaSetAvailable",
			Message: "ReplicaSet \"" + s.name + "\" has successfully progressed.",
		},
	}
	for i := range deployment.Status.Conditions {
		condition := &deployment.Status.Conditions[i]
		condition.Status = corev1.ConditionTrue
		condition.LastUpdateTime = deployment.CreationTimestamp
		condition.LastTransitionTime = deployment.CreationTimestamp
	}
	return deployment
}

// servingRevision is the revision that has the pods.
func (s service) servingRevision() int {
	if s.stuck {
		return revisions - 1
	}
	return revisions
}

func (s service) templateHash(revision int) string { return s.digest("hash", revision)[:10] }

func (s service) replicaSetName(revision int) string { return s.name + "-" + s.templateHash(revision) }

func (s service) replicaSets(owner *appsv1.Deployment) []*appsv1.ReplicaSet {
	var replicaSets []*appsv1.ReplicaSet
	for revision := 1; revision <= revisions; revision++ {
		replicaSets = append(replicaSets, s.replicaSet(owner, revision))
	}
	return replicaSets
}

func (s service) replicaSet(owner *appsv1.Deployment, revision int) *appsv1.ReplicaSet {
	var pods int32
	if revision == s.servingRevision() {
		pods = s.replicas
	}
	selected := map[string]string{"app": s.name, appsv1.DefaultDeploymentUniqueLabelKey: s.templateHash(revision)}
	rs := &appsv1.ReplicaSet{
		TypeMeta:   metav1.TypeMeta{APIVersion: "apps/v1", Kind: "ReplicaSet"},
		ObjectMeta: s.meta(s.replicaSetName(revision), revision),
		Spec: appsv1.ReplicaSetSpec{
			Replicas: &pods, Template: s.template(revision), Selector: &metav1.LabelSelector{MatchLabels: selected},
		},
		Status: appsv1.ReplicaSetStatus{
			ObservedGeneration: 1, Replicas: pods, FullyLabeledReplicas: pods, ReadyReplicas: pods, AvailableReplicas: pods,
		},
	}
	maps.Copy(rs.Labels, selected)
	rs.Spec.Template.Labels = rs.Labels
	rs.OwnerReferences = []metav1.OwnerReference{*metav1.NewControllerRef(owner, appsv1.SchemeGroupVersion.WithKind("Deployment"))}
	// Each older revision was last sized for a count of its own, so its annotations are stale.
	desired := int(s.replicas) + revisions - revision
	surge := (desired + 3) / 4
	rs.Annotations[workload.DesiredAnnotation] = strconv.Itoa(desired)
	rs.Annotations[workload.MaxAnnotation] = strconv.Itoa(desired + surge)
	return rs
}

// template returns the pod template of a revision. It spells out the API server's
// defaults, so that a dump is as large as a real one.
func (s service) template(revision int) corev1.PodTemplateSpec {
	app := s.appContainer(revision)
	sidecar := container("mesh", "images.example.com/mesh:4.2.0", "100m", "128Mi")
	sidecar.Args = []string{"--upstream", s.name, "--listen", ":15001"}
	template := corev1.PodTemplateSpec{
		ObjectMeta: metav1.ObjectMeta{Labels: s.labels(), Annotations: map[string]string{
			"prometheus.io/scrape": "true", "prometheus.io/port": "9100", "checksum/settings": s.digest("settings", revision),
		}},
		Spec: corev1.PodSpec{
			Containers: []corev1.Container{app, sidecar},
			Volumes: []corev1.Volume{{Name: "settings", VolumeSource: corev1.VolumeSource{ConfigMap: &corev1.ConfigMapVolumeSource{
				LocalObjectReference: corev1.LocalObjectReference{Name: s.name + "-settings"}, DefaultMode: new(int32(0o644)),
			}}}},
			TopologySpreadConstraints: []corev1.TopologySpreadConstraint{{
				MaxSkew: 1, TopologyKey: corev1.LabelTopologyZone, WhenUnsatisfiable: corev1.ScheduleAnyway,
				LabelSelector: &metav1.LabelSelector{MatchLabels: map[string]string{"app": s.name}},
			}},
			SecurityContext: &corev1.PodSecurityContext{RunAsNonRoot: new(true), RunAsUser: new(int64(10001))},
			DNSPolicy:       corev1.DNSClusterFirst, RestartPolicy: corev1.RestartPolicyAlways,
			SchedulerName: corev1.DefaultSchedulerName, TerminationGracePeriodSeconds: new(int64(30)),
		},
	}
	if s.needs != nil {
		s.needs.applyTo(&template.Spec, s.name)
	}
	return template
}

func (s service) appContainer(revision int) corev1.Container {
	app := container("app", fmt.Sprintf("images.example.com/%s:1.%d.0", s.name, revision), "500m", "512Mi")
	app.Env = []corev1.EnvVar{
		{Name: "SERVICE", Value: s.name},
		{Name: "LOG_FORMAT", Value: "json"},
		{Name: "COMMIT", Value: s.digest("commit", revision)[:40]},
		{Name: "DATABASE", Value: s.name + "-db." + s.namespace + ".svc.cluster.local"},
		{Name: "WORKERS", Value: "8"},
		{Name: "TRACES", Value: "http://collector.observability.svc.cluster.local:4317"},
		{Name: "NODE", ValueFrom: &corev1.EnvVarSource{
			FieldRef: &corev1.ObjectFieldSelector{APIVersion: "v1", FieldPath: "spec.nodeName"},
		}},
		{Name: "TOKEN", ValueFrom: &corev1.EnvVarSource{SecretKeyRef: &corev1.SecretKeySelector{
			LocalObjectReference: corev1.LocalObjectReference{Name: s.name}, Key: "token",
		}}},
	}
	app.Ports = []corev1.ContainerPort{
		{Name: "http", ContainerPort: 8080, Protocol: corev1.ProtocolTCP},
		{Name: "metrics", ContainerPort: 9100, Protocol: corev1.ProtocolTCP},
	}
	app.ReadinessProbe = httpProbe("/readyz")
	app.LivenessProbe = httpProbe("/livez")
	app.VolumeMounts = []corev1.VolumeMount{{Name: "settings", MountPath: "/etc/settings", ReadOnly: true}}
	return app
}

func container(name, image, cpu, memory string) corev1.Container {
	return corev1.Container{
		Name: name, Image: image, ImagePullPolicy: corev1.PullIfNotPresent,
		Resources: corev1.ResourceRequirements{
			Requests: corev1.ResourceList{
				corev1.ResourceCPU: resource.MustParse(cpu), corev1.ResourceMemory: resource.MustParse(memory),
			},
			Limits: corev1.ResourceList{corev1.ResourceMemory: resource.MustParse(memory)},
		},
		TerminationMessagePath: corev1.TerminationMessagePathDefault, TerminationMessagePolicy: corev1.TerminationMessageReadFile,
	}
}

func httpProbe(path string) *corev1.Probe {
	return &corev1.Probe{
		ProbeHandler: corev1.ProbeHandler{
			HTTPGet: &corev1.HTTPGetAction{Path: path, Port: intstr.FromInt32(8080), Scheme: corev1.URISchemeHTTP},
		},
		InitialDelaySeconds: 5, PeriodSeconds: 10, TimeoutSeconds: 1, SuccessThreshold: 1, FailureThreshold: 3,
	}
}

// namespacesOf returns the sorted namespaces of some services.
func namespacesOf(services []service) []string {
	var namespaces []string
	for _, s := range services {
		namespaces = append(namespaces, s.namespace)
	}
	slices.Sort(namespaces)
	return slices.Compact(namespaces)
}
