package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/kubectl/pkg/util/templates"

	"github.com/servicescale/kubectl-servicescale/internal/model/intent"
	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/source/cluster"
	"github.com/servicescale/kubectl-servicescale/internal/source/dump"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
	"github.com/servicescale/kubectl-servicescale/pkg/apply"
	"github.com/servicescale/kubectl-servicescale/pkg/snapshot"
)

func newApplyCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "apply [WORKLOAD...]",
		Short: "Reconcile once, after creating or updating the ServiceScales of -f",
		Long: templates.LongDesc(`
			Writes the count that each adopted workload's intents give, and its ServiceScale's
			status. With -f it first writes the ServiceScales in those files. It never removes
			an intent, so other orchestrators' intents are safe.`),
		Example: templates.Examples(`
			# Bring every adopted workload of a namespace to its count
			kubectl servicescale apply -n shop

			# Create or update a ServiceScale, and wait for the pods
			kubectl servicescale apply -f checkout-scale.yaml --wait

			# Review a change in CI, with no cluster
			kubectl servicescale apply --dry-run --local -f dump.yaml -f checkout-scale.yaml`),
	}
	flags := newChangeFlags(cmd)
	flags.addReconcile(cmd)
	cmd.Flags().Lookup("filename").Usage = "A file, a directory, or - for standard input, with ServiceScales to write; with --local, dumps too."
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		var paths []string
		if !flags.scope.local {
			paths, flags.scope.filenames = flags.scope.filenames, nil
		}
		switch {
		case len(paths) > 0 && (len(args) > 0 || flags.all || flags.scope.selector != ""):
			return errors.New("-f says what to apply, so it cannot go with workloads, -l or --all")
		case len(paths) == 0 && !flags.reconcile:
			return errors.New("without -f, --reconcile=false leaves nothing to do")
		}
		r, err := flags.toRunOverNamespace(cmd, a, args, "Reconcile")
		if err != nil {
			return err
		}
		if len(paths) > 0 {
			return r.applyManifests(cmd.Context(), paths)
		}
		r.includesDuplicates = true
		return r.run(cmd.Context(), apply.Reconcile)
	}
	return cmd
}

func (r *changeRun) applyManifests(ctx context.Context, paths []string) error {
	src := r.scope.sources[0]
	manifests, err := r.readManifests(ctx, paths, src.namespace)
	if err != nil {
		return err
	}
	var opts snapshot.Options
	var refs []workload.Ref
	for _, m := range manifests {
		refs = append(refs, workload.ServiceScaleKind.Ref(m.Namespace, m.Name))
		target := m.Spec.TargetRef
		opts.Names = append(opts.Names, snapshot.Name{Type: v1alpha1.Resource, Name: m.Name, Namespace: m.Namespace})
		if kind := workload.KindOf(workload.NewRef(target.APIVersion, target.Kind, "", "")); kind != nil {
			opts.Names = append(opts.Names, snapshot.Name{Type: kind.Resource, Name: target.Name, Namespace: m.Namespace})
		}
		for _, in := range m.Spec.Intents {
			if in.ExpiresAt != nil && !intent.HasExpired(in, r.now()) {
				r.expires = true
			}
		}
		r.scope.manyNamespaces = r.scope.manyNamespaces || m.Namespace != manifests[0].Namespace
	}
	// Names that match nothing are expected here: they are about to be created.
	snap, err := src.read(ctx, opts)
	if err != nil {
		return err
	}
	return r.runOn(ctx, snap, func(ctx context.Context, c *cluster.Client, snap *inventory.Inventory, ref workload.Ref, opts apply.Options) apply.Change {
		return apply.Manifest(ctx, c, snap, manifests[slices.Index(refs, ref)], opts)
	}, refs)
}

// readManifests checks every file before anything is written.
func (a *app) readManifests(ctx context.Context, paths []string, namespace string) ([]*v1alpha1.ServiceScale, error) {
	var manifests []*v1alpha1.ServiceScale
	err := dump.Walk(ctx, paths, a.In, dump.Visitor{Object: func(found dump.Object) error {
		if err := workload.CheckNotMisspelt(workload.Encoded{APIVersion: found.APIVersion, Kind: found.Kind, Data: found.JSON}); err != nil {
			return err
		}
		if found.Kind != v1alpha1.Kind {
			a.warn("only ServiceScales are applied, so each %s in the files is ignored", found.Kind)
			return nil
		}
		manifest, err := workload.DecodeManifest(found.APIVersion, found.JSON)
		if err != nil {
			return err
		}
		if err := cmp.Or(intent.ValidateSpec(manifest.Spec), a.checkNamespace(manifest.Name, manifest.Namespace)); err != nil {
			return err
		}
		manifest.Namespace = cmp.Or(manifest.Namespace, namespace)
		manifests, err = addManifest(manifests, manifest)
		return err
	}})
	if err == nil && len(manifests) == 0 {
		err = fmt.Errorf("no ServiceScale is in %s", strings.Join(paths, ", "))
	}
	return manifests, err
}

// addManifest merges manifests of one ServiceScale, so that it is written once.
func addManifest(manifests []*v1alpha1.ServiceScale, next *v1alpha1.ServiceScale) ([]*v1alpha1.ServiceScale, error) {
	sameTarget := func(m *v1alpha1.ServiceScale) bool {
		return m.Spec.TargetRef.Kind == next.Spec.TargetRef.Kind && m.Spec.TargetRef.Name == next.Spec.TargetRef.Name
	}
	i := slices.IndexFunc(manifests, func(m *v1alpha1.ServiceScale) bool {
		return m.Namespace == next.Namespace && (m.Name == next.Name || sameTarget(m))
	})
	if i < 0 {
		return append(manifests, next), nil
	}
	earlier := manifests[i]
	if earlier.Name != next.Name || !sameTarget(earlier) {
		return nil, fmt.Errorf("ServiceScale %s clashes with the earlier %s; a workload has one ServiceScale, and a ServiceScale one target", next.Name, earlier.Name)
	}
	earlier.Spec = intent.Merge(earlier.Spec, next.Spec)
	return manifests, intent.ValidateSpec(earlier.Spec)
}
