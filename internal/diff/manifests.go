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

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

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
	objects map[workload.Ref]workload.Object
	// nulls have "replicas:" with no value, as a template gives for a value that is not set.
	nulls map[workload.Ref]bool
	// LeftOut are workloads of kinds that are not covered.
	LeftOut []workload.Ref
}

// ReadManifests reads files, directories or "-". Of two objects with one name, the later is applied last.
func ReadManifests(ctx context.Context, paths []string, stdin io.Reader, namespace string) (*Manifests, error) {
	m := &Manifests{objects: map[workload.Ref]workload.Object{}, nulls: map[workload.Ref]bool{}}
	if err := checkRendered(paths); err != nil {
		return nil, err
	}
	const remedy = "give it what helm template or kustomize build prints, and check that they succeed"
	return m, dump.Walk(ctx, paths, stdin, dump.Visitor{Remedy: remedy, Object: func(found dump.Object) error {
		kind := workload.KindOf(workload.NewRef(found.APIVersion, found.Kind, "", ""))
		if kind != nil && !slices.Contains(append(workload.Kinds(), workload.RelatedKinds()...), kind) {
			return nil
		}
		object, err := workload.Decode(workload.Encoded{APIVersion: found.APIVersion, Kind: found.Kind, Data: found.JSON, DefaultNamespace: namespace})
		switch {
		case errors.Is(err, workload.ErrIrrelevant):
			return nil
		case err != nil:
			return err
		case kind == nil:
			m.LeftOut = append(m.LeftOut, object.Metadata().Ref)
			return nil
		}
		return m.add(object, found.JSON)
	}})
}

// checkRendered refuses a chart and a kustomization, which can set counts that no manifest has.
func checkRendered(paths []string) (err error) {
	check := func(file string) error {
		const unrendered = "%s is not rendered; pipe in the output of: %s"
		switch filepath.Base(file) {
		case "kustomization.yaml", "kustomization.yml", "Kustomization":
			err = fmt.Errorf(unrendered, file, text.Command("kubectl", "kustomize", filepath.Dir(file)))
		case "Chart.yaml":
			err = fmt.Errorf(unrendered, file, text.Command("helm", "template", "RELEASE", filepath.Dir(file)))
		}
		return err
	}
	for _, path := range paths {
		if check(path) == nil && path != "-" {
			_ = dump.EachFile(path, check) // Walk reports what cannot be read.
		}
	}
	return err
}

func (m *Manifests) add(object workload.Object, data []byte) error {
	ref := object.Metadata().Ref
	switch o := object.(type) {
	case *workload.ServiceScale:
		if !workload.IsListed(o.Target()) {
			m.LeftOut = append(m.LeftOut, o.Target())
		}
		if err := intent.ValidateSpec(o.Spec); err != nil {
			return fmt.Errorf("%s: %w", ref, err)
		}
	case *workload.Autoscaler:
		if !workload.IsListed(o.Target) && !workload.ServiceScaleKind.Matches(o.Target) {
			m.LeftOut = append(m.LeftOut, o.Target)
		}
		if o.Is(workload.HPAKind) && o.Max < max(o.Min, 1) {
			return fmt.Errorf("%s: spec.maxReplicas must be set, to at least 1 and at least spec.minReplicas", ref)
		}
	case *workload.Workload:
		if o.Replicas < 0 {
			return fmt.Errorf("%s: spec.replicas must not be negative", ref)
		}
		var raw struct {
			Spec struct {
				Replicas jsontext.Value `json:"replicas"`
			} `json:"spec"`
		}
		_ = json.Unmarshal(data, &raw, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)) // It has been decoded once.
		m.nulls[ref] = raw.Spec.Replicas.Kind() == 'n'
	}
	m.objects[ref] = object
	return nil
}

// behind follows an autoscaler or a ServiceScale to its workload, through the files or else what is live.
func (m *Manifests) behind(object workload.Object, inv *inventory.Inventory) workload.Ref {
	switch o := object.(type) {
	case *workload.ServiceScale:
		return o.Target()
	case *workload.Autoscaler:
		if serviceScale, ok := cmp.Or(m.objects[o.Target], inv.Get(o.Target)).(*workload.ServiceScale); ok {
			return serviceScale.Target()
		} else if workload.ServiceScaleKind.Matches(o.Target) {
			// There is none, so it is the workload that loses its autoscaler.
			return inv.WorkloadBehind(o.Ref)
		}
		return o.Target
	}
	return object.Metadata().Ref
}

// workloads are those in the files, and those that an object there targets or ceases to.
func (m *Manifests) workloads(inv *inventory.Inventory) (refs []workload.Ref) {
	for ref, object := range m.objects {
		if refs = append(refs, m.behind(object, inv)); inv.Get(ref) != nil {
			refs = append(refs, m.behind(inv.Get(ref), inv))
		}
	}
	refs = slices.DeleteFunc(refs, func(ref workload.Ref) bool { return !workload.IsListed(ref) })
	slices.SortFunc(refs, workload.CompareRefs)
	return slices.Compact(refs)
}

// Load reads what the manifests bear on.
func (m *Manifests) Load(ctx context.Context, c *cluster.Client) (*inventory.Inventory, error) {
	opts := snapshot.Options{Depth: details.DepthCounts}
	// Whole namespaces are listed anyway, so one name for each keeps their ReplicaSets out.
	for _, ref := range slices.SortedFunc(maps.Keys(m.objects), workload.CompareRefs) {
		if n := len(opts.Names); n == 0 || opts.Names[n-1].Namespace != ref.Namespace {
			opts.Names = append(opts.Names, snapshot.Name{Type: workload.StatefulSet.Name, Name: ref.Name, Namespace: ref.Namespace})
		}
	}
	snap, err := snapshot.Load(ctx, c, opts)
	if err != nil {
		return nil, err
	}
	inv := snap
	return snap, details.Read(ctx, c, inv, details.Request{Topics: details.Appliers, Workloads: m.workloads(inv)})
}

// IsEmpty reports that the files have nothing that bears on a count.
func (m *Manifests) IsEmpty() bool { return len(m.objects) == 0 }
