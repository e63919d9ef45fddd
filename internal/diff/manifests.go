package diff

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/servicescale/kubectl-servicescale/internal/decide/nextapply"
	"github.com/servicescale/kubectl-servicescale/internal/model/intent"
	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/source/cluster"
	"github.com/servicescale/kubectl-servicescale/internal/source/details"
	"github.com/servicescale/kubectl-servicescale/internal/source/dump"
	"github.com/servicescale/kubectl-servicescale/internal/text"
	"github.com/servicescale/kubectl-servicescale/pkg/snapshot"
)

// Manifests are the workloads, autoscalers and ServiceScales that are about to be applied.
type Manifests struct {
	// LeftOut are workloads of kinds that are not covered.
	LeftOut []workload.Ref

	byRef map[workload.Ref]workload.Manifest
	// namespaces are those that are read to compare the manifests with.
	namespaces sets.Set[string]
	// namespaceObjects names the Namespaces in the files.
	namespaceObjects sets.Set[string]
	// all are the objects of any kind, but for Namespaces.
	all sets.Set[workload.Ref]
	// sources say where the objects of all kinds come from, as far as they show it.
	sources map[workload.Ref]source
	// release is the Helm release that the user named, if any.
	release string
}

// ReadOptions say what the manifests themselves may leave out.
type ReadOptions struct {
	// Namespace is for the objects that name none.
	Namespace string
	// Release is the Helm release that the files are the whole of. It is inferred if empty.
	Release string
}

// ReadManifests reads files, directories or "-". Of two objects with one name, the later is applied last.
func ReadManifests(ctx context.Context, paths []string, stdin io.Reader, opts ReadOptions) (*Manifests, error) {
	for _, path := range paths {
		if err := checkRendered(path); err != nil {
			return nil, err
		}
	}
	manifests := &Manifests{
		byRef:            map[workload.Ref]workload.Manifest{},
		namespaces:       sets.New[string](),
		namespaceObjects: sets.New[string](),
		all:              sets.New[workload.Ref](),
		sources:          map[workload.Ref]source{},
		release:          opts.Release,
	}
	if opts.Release != "" {
		manifests.namespaces.Insert(opts.Namespace)
	}
	err := dump.Walk(ctx, paths, stdin, dump.Visitor{
		Remedy: "give it what helm template or kustomize build prints, and check that they succeed",
		Object: func(found dump.Object) error {
			manifests.readMetadata(found, opts.Namespace)
			return manifests.read(found, opts.Namespace)
		},
	})
	// A release may lose its only workload.
	if manifests.IsEmpty() && manifests.hasHelmObjectIn(opts.Namespace) {
		manifests.namespaces.Insert(opts.Namespace)
	}
	return manifests, err
}

// checkRendered refuses a path that is or holds a chart or a kustomization, which can set counts that no manifest has.
func checkRendered(path string) error {
	refusal := refuseTemplate(path)
	if refusal != nil || path == "-" {
		return refusal
	}
	// Any other error is left to dump.Walk, which describes it.
	_ = dump.EachFile(path, func(file string) error {
		refusal = refuseTemplate(file)
		return refusal
	})
	return refusal
}

// refuseTemplate returns an error if a file's name is that of a chart or a kustomization.
func refuseTemplate(file string) error {
	var render string
	switch filepath.Base(file) {
	case "kustomization.yaml", "kustomization.yml", "Kustomization":
		render = text.Command("kubectl", "kustomize", filepath.Dir(file))
	case "Chart.yaml":
		render = text.Command("helm", "template", "RELEASE", filepath.Dir(file))
	default:
		return nil
	}
	return fmt.Errorf("%s is not rendered; pipe in the output of: %s", file, render)
}

// readMetadata notes what an object of any kind shows of the deploy: a Namespace that it creates, or its Helm release.
func (m *Manifests) readMetadata(found dump.Object, namespace string) {
	meta := workload.MetadataOf(found.JSON)
	ref := workload.NewRef(found.APIVersion, found.Kind, cmp.Or(meta.Namespace, namespace), meta.Name)
	if workload.IsNamespace(ref) {
		m.namespaceObjects.Insert(ref.Name)
		return
	}
	m.all.Insert(ref)
	from := sourceOf(found.Chart, meta.Labels)
	if from == (source{}) {
		return
	}
	m.sources[ref] = from
}

// read adds an object of a file, if it bears on a count.
func (m *Manifests) read(found dump.Object, namespace string) error {
	kind := workload.KindOf(workload.NewRef(found.APIVersion, found.Kind, "", ""))
	isCovered := slices.Contains(workload.Kinds(), kind) || slices.Contains(workload.RelatedKinds(), kind)
	// A kind that is not known may be a workload, which only decoding shows.
	if kind != nil && !isCovered {
		return nil
	}
	object, err := workload.Decode(workload.Encoded{
		APIVersion: found.APIVersion, Kind: found.Kind, Data: found.JSON, DefaultNamespace: namespace,
	})
	if errors.Is(err, workload.ErrIrrelevant) {
		return nil
	}
	if err != nil {
		return err
	}
	ref := object.Metadata().Ref
	if !isCovered {
		m.LeftOut = append(m.LeftOut, ref)
		return nil
	}
	if err := validate(object); err != nil {
		return fmt.Errorf("%s: %w", ref, err)
	}
	m.noteUncoveredTarget(object)
	m.namespaces.Insert(ref.Namespace)
	m.byRef[ref] = workload.NewManifest(object.(workload.Deployable), found.JSON, found.Source)
	return nil
}

// validate fails for a manifest that the API server would reject for its counts.
func validate(object workload.Object) error {
	switch object := object.(type) {
	case *workload.ServiceScale:
		return intent.ValidateSpec(object.Spec)
	case *workload.Autoscaler:
		if object.Is(workload.HPAKind) && object.Max < max(object.Min, 1) {
			return errors.New("spec.maxReplicas must be set, to at least 1 and at least spec.minReplicas")
		}
	case *workload.Workload:
		if object.Replicas < 0 {
			return errors.New("spec.replicas must not be negative")
		}
	}
	return nil
}

// noteUncoveredTarget adds the target of an autoscaler or a ServiceScale to LeftOut, if its kind is not covered.
func (m *Manifests) noteUncoveredTarget(object workload.Object) {
	switch object := object.(type) {
	case *workload.ServiceScale:
		if !workload.IsKnownWorkloadKind(object.Target()) {
			m.LeftOut = append(m.LeftOut, object.Target())
		}
	case *workload.Autoscaler:
		if !workload.IsKnownWorkloadKind(object.Target) && !workload.ServiceScaleKind.Matches(object.Target) {
			m.LeftOut = append(m.LeftOut, object.Target)
		}
	}
}

// IsEmpty reports that the files have nothing that bears on a count.
func (m *Manifests) IsEmpty() bool { return len(m.namespaces) == 0 }

func (m *Manifests) hasHelmObjectIn(namespace string) bool {
	for ref, from := range m.sources {
		if from.isHelm && ref.Namespace == namespace {
			return true
		}
	}
	return false
}

func (m *Manifests) has(ref workload.Ref) bool {
	_, ok := m.byRef[ref]
	return ok
}

// workloadBehind returns the workload that an autoscaler or a ServiceScale sizes. A workload stands for itself.
func (m *Manifests) workloadBehind(object workload.Object, inv *inventory.Inventory) workload.Ref {
	switch object := object.(type) {
	case *workload.ServiceScale:
		return object.Target()
	case *workload.Autoscaler:
		return m.workloadBehindAutoscaler(object, inv)
	}
	return object.Metadata().Ref
}

// workloadBehindAutoscaler returns the workload that an autoscaler sizes. If it targets a ServiceScale, that is
// looked for in the files first, and then among the live objects.
func (m *Manifests) workloadBehindAutoscaler(autoscaler *workload.Autoscaler, inv *inventory.Inventory) workload.Ref {
	if !workload.ServiceScaleKind.Matches(autoscaler.Target) {
		return autoscaler.Target
	}
	if inFiles, ok := m.byRef[autoscaler.Target].Object.(*workload.ServiceScale); ok {
		return inFiles.Target()
	}
	if live, ok := inv.Get(autoscaler.Target).(*workload.ServiceScale); ok {
		return live.Target()
	}
	// There is no such ServiceScale, so what matters is the workload that loses its autoscaler.
	return inv.WorkloadBehind(autoscaler.Ref)
}

// byWorkload returns the workloads that are in the files, and those that an object in the files targets or ceases
// to target. Each has the manifests of those autoscalers and ServiceScales, sorted.
func (m *Manifests) byWorkload(inv *inventory.Inventory) map[workload.Ref][]workload.Manifest {
	related := map[workload.Ref][]workload.Manifest{}
	for _, ref := range sortedRefs(m.byRef) {
		manifest := m.byRef[ref]
		targets := []workload.Ref{m.workloadBehind(manifest.Object, inv)}
		if live := inv.Get(ref); live != nil {
			targets = slices.Compact(append(targets, m.workloadBehind(live, inv)))
		}
		for _, target := range targets {
			manifests := related[target]
			if target != ref {
				manifests = append(manifests, manifest)
			}
			if workload.IsKnownWorkloadKind(target) {
				related[target] = manifests
			}
		}
	}
	return related
}

// Load reads the namespaces of the manifests, and the records of the tools that apply their workloads.
func (m *Manifests) Load(ctx context.Context, client *cluster.Client) (*inventory.Inventory, error) {
	opts := snapshot.Options{Depth: details.DepthCounts}
	opts.Internal.ListOnly = sets.List(m.namespaces)
	inv, err := snapshot.Load(ctx, client, opts)
	if err != nil {
		return nil, err
	}
	if err := m.readEmptyNamespaces(ctx, client, inv); err != nil {
		return nil, err
	}
	if m.touchesHeld(inv) {
		inv.SetHoldPolicy(client.ReadHoldPolicy(ctx))
	}
	request := details.Request{Topics: details.Appliers, Workloads: sortedRefs(m.byWorkload(inv))}
	releases := newReleases(inv, m, nextapply.Options{})
	// The Application or the Kustomization of a workload may show that a new one takes its place.
	ofReplaceable := details.Request{Topics: details.Sources}
	withNewWorkload := m.namespacesWithNewWorkload(inv)
	for _, w := range m.absentWorkloads(inv) {
		switch {
		case releases.mayHave(w):
			request.Workloads = append(request.Workloads, w.Ref)
		case withNewWorkload.Has(w.Namespace):
			ofReplaceable.Workloads = append(ofReplaceable.Workloads, w.Ref)
		}
	}
	if err := details.Read(ctx, client, inv, request); err != nil {
		return nil, err
	}
	return inv, details.Read(ctx, client, inv, ofReplaceable)
}

// namespacesWithNewWorkload returns the namespaces in which the files have a workload that is not live.
func (m *Manifests) namespacesWithNewWorkload(inv *inventory.Inventory) sets.Set[string] {
	namespaces := sets.New[string]()
	for ref := range m.byRef {
		if workload.IsKnownWorkloadKind(ref) && inv.Workload(ref) == nil {
			namespaces.Insert(ref.Namespace)
		}
	}
	return namespaces
}

// touchesHeld reports whether any object in the files has the hold's labels in the cluster.
func (m *Manifests) touchesHeld(inv *inventory.Inventory) bool {
	for ref := range m.byRef {
		if live := inv.Get(ref); live != nil && live.Metadata().Hold() != nil {
			return true
		}
	}
	return false
}

// absentWorkloads returns, sorted, the live workloads that the files lack, in the namespaces that the files are for.
// It leaves out those that are being deleted, and those that a controller made.
func (m *Manifests) absentWorkloads(inv *inventory.Inventory) []*workload.Workload {
	return slices.DeleteFunc(inventory.All[*workload.Workload](inv), func(w *workload.Workload) bool {
		isDeployed := workload.IsKnownWorkloadKind(w.Ref) && w.Controller == nil && !w.Deleting
		return !isDeployed || m.has(w.Ref) || !m.namespaces.Has(w.Namespace)
	})
}

func sortedRefs[V any](byRef map[workload.Ref]V) []workload.Ref {
	return slices.SortedFunc(maps.Keys(byRef), workload.CompareRefs)
}
