package cli

import (
	"context"
	"errors"
	"slices"

	"github.com/spf13/cobra"
	"k8s.io/kubectl/pkg/util/templates"

	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/source/cluster"
	"github.com/servicescale/kubectl-servicescale/internal/source/details"
	"github.com/servicescale/kubectl-servicescale/pkg/apply"
	"github.com/servicescale/kubectl-servicescale/pkg/snapshot"
)

type applyFlags struct {
	change *changeFlags
}

type applyOptions struct {
	change *changeRun
	// manifestPaths are the files whose ServiceScales are written. Without any, the command only reconciles.
	manifestPaths []string
}

func newApplyCommand(a *app) *cobra.Command {
	var flags applyFlags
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
		RunE: func(cmd *cobra.Command, args []string) error {
			opts, err := flags.toOptions(cmd, a, args)
			if err != nil {
				return err
			}
			return opts.run(cmd.Context())
		},
	}
	flags.change = newChangeFlags(cmd)
	flags.change.addReconcile(cmd)
	cmd.Flags().Lookup("filename").Usage = "A file, a directory, or - for standard input, with ServiceScales to write; " +
		"with --local, dumps too."
	return cmd
}

func (f *applyFlags) toOptions(cmd *cobra.Command, a *app, args []string) (*applyOptions, error) {
	var manifestPaths []string
	if !f.change.scope.local {
		// Here -f gives what to write, so the scope must not read it as a list of names.
		manifestPaths = f.change.scope.filenames
		f.change.scope.filenames = nil
	}
	hasManifests := len(manifestPaths) > 0
	choosesWorkloads := len(args) > 0 || f.change.all || f.change.scope.selector != ""
	switch {
	case hasManifests && choosesWorkloads:
		return nil, errors.New("-f says what to apply, so it cannot go with workloads, -l or --all")
	case !hasManifests && !f.change.reconcile:
		return nil, errors.New("without -f, --reconcile=false leaves nothing to do")
	}
	change, err := f.change.toRunOverNamespace(cmd, a, args, "Reconcile")
	if err != nil {
		return nil, err
	}
	change.includesDuplicates = !hasManifests
	return &applyOptions{change: change, manifestPaths: manifestPaths}, nil
}

func (o *applyOptions) run(ctx context.Context) error {
	if len(o.manifestPaths) > 0 {
		return o.applyManifests(ctx)
	}
	return o.change.run(ctx, apply.Reconcile)
}

// applyManifests writes each ServiceScale of the files, and reconciles its workload.
func (o *applyOptions) applyManifests(ctx context.Context) error {
	src := o.change.scope.sources[0]
	manifests, err := o.change.readServiceScales(ctx, o.manifestPaths, src.namespace)
	if err != nil {
		return err
	}
	names := namesOfManifests(manifests)
	o.change.expires = hasFutureExpiry(manifests, o.change.now())
	if spansNamespaces(names) {
		o.change.scope.manyNamespaces = true
	}
	opts := snapshot.Options{Names: names, Depth: details.DepthCounts}
	opts.Internal.ForWrite = true
	opts.Internal.ForSteady = true
	// Unlike load, read does not report the names that match nothing. Those are about to be created.
	snap, err := src.read(ctx, opts)
	if err != nil {
		return err
	}

	refs := make([]workload.Ref, len(manifests))
	for i, manifest := range manifests {
		refs[i] = workload.ServiceScaleKind.Ref(manifest.Namespace, manifest.Name)
	}
	applyOne := func(ctx context.Context, c *cluster.Client, snap *inventory.Inventory, ref workload.Ref, opts apply.Options) apply.Change {
		manifest := manifests[slices.Index(refs, ref)]
		return apply.Manifest(ctx, c, snap, manifest, opts)
	}
	return o.change.runOn(ctx, snap, applyOne, refs)
}
