package fit

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/yaml"

	"github.com/servicescale/kubectl-servicescale/internal/decide/forecast"
	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/scheduling"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// TestMain fixes the cases. Explore with -rapid.seed=0 -rapid.checks=100000.
func TestMain(m *testing.M) {
	if err := errors.Join(flag.Set("rapid.seed", "1"), flag.Set("rapid.checks", "100")); err != nil {
		panic(err)
	}
	m.Run()
}

var now = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)

const (
	zoneLabel = "topology.kubernetes.io/zone"
	hostLabel = "kubernetes.io/hostname"
)

// part is some objects of a test's cluster.
type part interface{ manifests() []string }

type parts = []part

// object is one object, as the members of a YAML mapping in flow style.
type object string

func (o object) manifests() []string { return []string{string(o)} }

// members joins the members of a mapping, and leaves out the empty ones.
func members(all ...string) string {
	return strings.Join(slices.DeleteFunc(all, func(member string) bool { return member == "" }), ", ")
}

// node is in the zone that its name starts with, and has 64Gi of memory.
type node struct {
	name         string
	cpu          int
	labels, spec string
	// maxPods is 110 if it is not set.
	maxPods int
	kubelet string
}

func (n node) manifests() []string {
	allLabels := members(hostLabel+": "+n.name, zoneLabel+": "+n.name[:1], n.labels)
	status := fmt.Sprintf("allocatable: {cpu: %d, memory: 64Gi, pods: %d}, nodeInfo: {kubeletVersion: %q}", n.cpu, cmp.Or(n.maxPods, 110), n.kubelet)
	return []string{fmt.Sprintf("apiVersion: v1, kind: Node, metadata: {name: %s, labels: {%s}}, spec: {%s}, status: {%s}", n.name, allLabels, n.spec, status)}
}

// nodes are alike but for their names.
type nodes struct {
	cpu   int
	names string
}

func (n nodes) manifests() []string {
	var all []string
	for name := range strings.FieldsSeq(n.names) {
		all = append(all, node{name: name, cpu: n.cpu}.manifests()...)
	}
	return all
}

// cpu returns the containers of a pod that requests so many CPUs.
func cpu(amount string) string {
	return "containers: [{name: main, resources: {requests: {cpu: " + amount + "}}}]"
}

// pod is in the namespace shop unless it names another, and is ready if it has a node.
type pod struct {
	namespace, name, node string
	// owner is as ownedBy returns it.
	owner                          string
	labels, metadata, spec, status string
}

func ownedBy(apiVersion, kind, name string) string {
	return fmt.Sprintf("ownerReferences: [{apiVersion: %s, kind: %s, name: %s, controller: true}]", apiVersion, kind, name)
}

const terminating = "deletionTimestamp: '2030-01-01T00:00:00Z'"

func refusedFor(message string) string {
	return fmt.Sprintf("conditions: [{type: PodScheduled, status: 'False', reason: Unschedulable, message: %s}]", message)
}

func (p pod) manifests() []string {
	metadata := members("namespace: "+cmp.Or(p.namespace, "shop"), "name: "+p.name, "labels: {"+p.labels+"}", p.owner, p.metadata)
	status := p.status
	if status == "" && p.node != "" {
		status = "phase: Running, conditions: [{type: Ready, status: 'True'}]"
	}
	spec := members(fmt.Sprintf("nodeName: %q", p.node), p.spec)
	return []string{fmt.Sprintf("apiVersion: v1, kind: Pod, metadata: {%s}, spec: {%s}, status: {%s}", metadata, spec, status)}
}

// app is a workload in the namespace shop, with its pods. They have the label app=NAME, and are named NAME-0 and so on.
type app struct {
	name string
	// spec is that of the template, and liveSpec that of the pods if they differ.
	spec, liveSpec string
	// on names the node of each pod.
	on string
	// isStateful makes it a StatefulSet in place of a Deployment.
	isStateful bool
	// fields are more members of its own spec, and status of its status.
	fields, status string
}

func template(name, spec string) string {
	return fmt.Sprintf("selector: {matchLabels: {app: %s}}, template: {metadata: {labels: {app: %[1]s}}, spec: {%s}}", name, spec)
}

func (a app) manifests() []string {
	onNodes := strings.Fields(a.on)
	spec := members(fmt.Sprint("replicas: ", len(onNodes)), template(a.name, a.spec), a.fields)
	counts := fmt.Sprintf("observedGeneration: 1, replicas: %d, readyReplicas: %[1]d, updatedReplicas: %[1]d", len(onNodes))
	manifest := func(kind, metadata string) string {
		const format = "apiVersion: apps/v1, kind: %s, metadata: {namespace: shop, generation: 1, %s}, spec: {%s}, status: {%s}"
		return fmt.Sprintf(format, kind, metadata, spec, cmp.Or(a.status, counts))
	}
	all := []string{manifest("StatefulSet", "name: "+a.name)}
	if !a.isStateful {
		revision := members("name: "+a.name+"-v1", ownedBy("apps/v1", "Deployment", a.name))
		all = []string{manifest("Deployment", "name: "+a.name), manifest("ReplicaSet", revision)}
	}
	for i, nodeName := range onNodes {
		all = append(all, a.pod(i, nodeName).manifests()...)
	}
	return all
}

func (a app) pod(ordinal int, nodeName string) pod {
	p := pod{name: fmt.Sprint(a.name, "-", ordinal), node: nodeName, labels: "app: " + a.name, spec: cmp.Or(a.liveSpec, a.spec)}
	if a.isStateful {
		p.owner = ownedBy("apps/v1", "StatefulSet", a.name)
		return p
	}
	p.owner = ownedBy("apps/v1", "ReplicaSet", a.name+"-v1")
	p.labels += ", pod-template-hash: v1"
	return p
}

// claim is a PersistentVolumeClaim that is bound to a volume in a zone.
type claim struct{ name, zone string }

func (c claim) manifests() []string {
	inZone := fmt.Sprintf("nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: %s, operator: In, values: [%s]}]}]}}", zoneLabel, c.zone)
	return []string{
		fmt.Sprintf("apiVersion: v1, kind: PersistentVolumeClaim, metadata: {namespace: shop, name: %s}, spec: {volumeName: %[1]s}", c.name),
		fmt.Sprintf("apiVersion: v1, kind: PersistentVolume, metadata: {name: %s}, spec: {%s}", c.name, inZone),
	}
}

func mounts(claimName string) string {
	return "volumes: [{name: data, persistentVolumeClaim: {claimName: " + claimName + "}}]"
}

func quota(hard, used string) object {
	const format = "apiVersion: v1, kind: ResourceQuota, metadata: {namespace: shop, name: team}, spec: {hard: {%s}}, status: {hard: {%[1]s}, used: {%s}}"
	return object(fmt.Sprintf(format, hard, used))
}

// spreadOver returns a constraint that allows the pods of an app a skew of 1. more has further members.
func spreadOver(key, appName, more string) string {
	constraint := fmt.Sprintf("topologyKey: %s, maxSkew: 1, whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: %s}}", key, appName)
	return "topologySpreadConstraints: [{" + members(constraint, more) + "}]"
}

// apartFrom returns a required anti-affinity to the pods of an app. more has further members of the term.
func apartFrom(key, appName, more string) string {
	term := fmt.Sprintf("topologyKey: %s, labelSelector: {matchLabels: {app: %s}}", key, appName)
	return "affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{" + members(term, more) + "}]}}"
}

// world is a cluster as a forecast gets it.
type world struct {
	inv     *inventory.Inventory
	cluster *scheduling.Cluster
}

// failer is what a test and a property have in common.
type failer interface {
	Helper()
	Fatalf(format string, args ...any)
}

func encode(t failer, manifest string) workload.Encoded {
	t.Helper()
	data, err := yaml.YAMLToJSON([]byte("{" + manifest + "}"))
	var typeMeta metav1.TypeMeta
	if err := errors.Join(err, yaml.Unmarshal(data, &typeMeta)); err != nil {
		t.Fatalf("%v in %s", err, manifest)
	}
	return workload.Encoded{APIVersion: typeMeta.APIVersion, Kind: typeMeta.Kind, Data: data}
}

func newWorld(t failer, origin inventory.Origin, all parts) world {
	t.Helper()
	inv := inventory.New(origin, now)
	builder := scheduling.NewBuilder()
	for _, p := range all {
		for _, manifest := range p.manifests() {
			encoded := encode(t, manifest)
			builder.AddFromFile(encoded)
			if !workload.IsKnownWorkloadKind(workload.NewRef(encoded.APIVersion, encoded.Kind, "", "")) {
				continue
			}
			decoded, err := workload.Decode(encoded)
			if err != nil {
				t.Fatalf("%v in %s", err, manifest)
			}
			inv.Put(decoded)
		}
	}
	return world{inv: inv, cluster: builder.Cluster()}
}

func liveWorld(t failer, all ...part) world {
	t.Helper()
	return newWorld(t, inventory.Origin{Live: true}, all)
}

// step resizes the workload of a name, in a tier.
type step struct {
	name string
	to   int32
	tier int
}

func (w world) refOf(name string) workload.Ref {
	for _, kind := range workload.Kinds() {
		if ref := kind.Ref("shop", name); w.inv.Workload(ref) != nil {
			return ref
		}
	}
	panic("the test has no workload " + name)
}

// question returns that for some steps. without is a selector of nodes, or "".
func (w world) question(t failer, without string, steps ...step) Question {
	t.Helper()
	var question Question
	for _, s := range steps {
		ref := w.refOf(s.name)
		resize := forecast.Resize{Ref: ref, From: w.inv.Workload(ref).Replicas, To: s.to}
		question.Resizes = append(question.Resizes, Resize{Resize: resize, Shrinks: resize.To < resize.From, Tier: s.tier})
	}
	if without != "" {
		selector, err := labels.Parse(without)
		if err != nil {
			t.Fatalf("%v", err)
		}
		question.WithoutNodes = selector
	}
	return question
}

// example is a cluster, a question, and what must be said of the workload web.
type example struct {
	parts   parts
	isDump  bool
	edit    func(*scheduling.Cluster)
	without string
	// to is web's new count, in tier 0. others are the steps of other workloads.
	to     int32
	others []step

	verdict        Verdict
	fits, preempts int32
	// says and omits are phrases of web's message.
	says, omits []string
	// notChecked has a phrase of each entry.
	notChecked []string
	// overall is the cluster's verdict, if it is not web's. overallSays are phrases of its message and its NotChecked.
	overall                   Verdict
	overallSays, overallOmits []string
}

func checkExamples(t *testing.T, examples map[string]example) {
	for name, e := range examples {
		t.Run(name, e.check)
	}
}

func (e example) check(t *testing.T) {
	w := newWorld(t, inventory.Origin{Live: !e.isDump}, e.parts)
	if e.edit != nil {
		e.edit(w.cluster)
	}
	answer := Forecast(w.inv, w.cluster, w.question(t, e.without, append([]step{{name: "web", to: e.to}}, e.others...)...))
	got := answer.Workloads[w.refOf("web")]
	if got.Verdict != e.verdict || got.Fits != e.fits || got.Preempts != e.preempts {
		t.Errorf("got %+v, want %s with %d that fit and %d preempted", got, e.verdict, e.fits, e.preempts)
	}
	if want := cmp.Or(e.overall, e.verdict); answer.Verdict != want {
		t.Errorf("the cluster's verdict is %s, want %s: %s", answer.Verdict, want, answer.Message)
	}
	checkPhrases(t, got.Message, e.says, e.omits)
	checkPhrases(t, answer.Message+"\n"+strings.Join(answer.NotChecked, "\n"), e.overallSays, e.overallOmits)
	if e.notChecked != nil && !slices.EqualFunc(got.NotChecked, e.notChecked, strings.Contains) {
		t.Errorf("not checked: %q, want %q", got.NotChecked, e.notChecked)
	}
}

// checkPhrases ignores case, since a phrase may start a sentence.
func checkPhrases(t *testing.T, message string, says, omits []string) {
	t.Helper()
	has := func(phrase string) bool { return strings.Contains(strings.ToLower(message), strings.ToLower(phrase)) }
	for _, phrase := range says {
		if !has(phrase) {
			t.Errorf("%q lacks %q", message, phrase)
		}
	}
	for _, phrase := range omits {
		if has(phrase) {
			t.Errorf("%q has %q", message, phrase)
		}
	}
}
