package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/kubectl/pkg/util/templates"

	"github.com/servicescale/kubectl-servicescale/internal/decide/nextapply"
	"github.com/servicescale/kubectl-servicescale/internal/diff"
	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/source/details"
	"github.com/servicescale/kubectl-servicescale/internal/ui/render"
	"github.com/servicescale/kubectl-servicescale/pkg/snapshot"
)

type diffOptions struct {
	*app
	apply nextapply.Options
	// filenames are the manifests.
	filenames []string
	// against are the dumps to compare with; nil for a cluster.
	against []string
	// release is the Helm release that the user named, if any.
	release string
	failOn  diff.FailOn
	output  *output
}

func newDiffCommand(a *app) *cobra.Command {
	var outputFlags outputFlags
	o := diffOptions{app: a}
	cmd := &cobra.Command{
		Use:   "diff -f FILENAME",
		Short: "Say what applying manifests will do to each count",
		Long: templates.LongDesc(`
			Changes nothing, and needs only read rights. Covers the workloads, HPAs,
			ScaledObjects and ServiceScales in the files. Prints nothing if there is nothing
			to say. Exits 1 if a count would change, a workload would be deleted or replaced by a
			smaller one, an apply would conflict, or it cannot tell.`),
		Example: templates.Examples(`
			# Before a Helm upgrade
			helm template shop ./chart | kubectl servicescale diff -f - -n shop

			# Let a deploy through that only adds pods
			kustomize build overlays/prod | kubectl servicescale diff -f - --fail-on shrink

			# Before a move to server-side apply
			kubectl servicescale diff -f manifests/ --applier server-side

			# Against a dump, with no cluster
			kubectl servicescale diff -f rendered/ -n shop --against dump.yaml`),
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			if err := o.check(cmd); err != nil {
				return err
			}
			o.output, err = outputFlags.toOutput(a.Out)
			if err != nil {
				return err
			}
			return o.run(cmd.Context())
		},
	}
	o.addFlags(cmd)
	outputFlags.add(cmd)
	return cmd
}

func (o *diffOptions) addFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringSliceVarP(&o.filenames, "filename", "f", nil, "The manifests: a file, a directory, or - for standard input.")
	flags.StringSliceVar(&o.against, "against", nil, "Compare with this dump in place of a cluster.")
	flags.StringVar((*string)(&o.apply.Applier), "applier", "",
		"One of "+strings.Join(nextapply.ApplierNames(), ", ")+". By default it is inferred from each live object.")
	setChoices(cmd, "applier", nextapply.ApplierNames()...)
	flags.StringVar(&o.apply.FieldManager, "field-manager", "",
		"The field manager of a server-side apply. By default it is the one that applied last, or kubectl.")
	flags.BoolVar(&o.apply.ForceConflicts, "force-conflicts", false, "A server-side apply will be forced.")
	flags.StringVar(&o.release, "release", "",
		"The Helm release that the manifests are the whole of. By default it is inferred from their objects and labels.")
	flags.StringVar((*string)(&o.failOn), "fail-on", string(diff.FailOnAny),
		"With any, each change of count exits 1. With shrink, one that only adds pods exits 0.")
	setChoices(cmd, "fail-on", diff.FailOnNames()...)
}

func (o *diffOptions) check(cmd *cobra.Command) error {
	applier := string(o.apply.Applier)
	switch {
	case len(o.filenames) == 0:
		return errors.New("name the manifests with -f, such as: helm template shop ./chart | kubectl servicescale diff -f -")
	case cmd.Flags().Changed("against") && len(o.against) == 0:
		return errors.New("--against needs the name of a dump")
	case slices.Contains(o.filenames, "-") && slices.Contains(o.against, "-"):
		return errors.New("standard input can be read only once; save the dump or the manifests to a file")
	case applier != "" && !slices.Contains(nextapply.ApplierNames(), applier):
		return fmt.Errorf("%q is not an applier; use one of %s", applier, strings.Join(nextapply.ApplierNames(), ", "))
	case !slices.Contains(diff.FailOnNames(), string(o.failOn)):
		return fmt.Errorf("--fail-on cannot be %q; use %s", o.failOn, strings.Join(diff.FailOnNames(), " or "))
	case o.release != "" && o.apply.Applier == nextapply.Kubectl:
		return errors.New("kubectl upgrades no Helm release; leave out --release or --applier")
	}
	return nil
}

func (o *diffOptions) run(ctx context.Context) error {
	conn, err := o.connectUnlessDump()
	if err != nil {
		return err
	}
	manifests, err := diff.ReadManifests(ctx, o.filenames, o.In, diff.ReadOptions{Namespace: conn.namespace, Release: o.release})
	if err != nil {
		return err
	}
	for _, ref := range manifests.LeftOut {
		o.warn("the answer is partial: left out %s, whose kind diff does not cover", ref)
	}
	diffs, err := o.predict(ctx, conn, manifests)
	if err != nil {
		return err
	}
	// This comes first because printDiffs deletes from diffs in place.
	fails := slices.ContainsFunc(diffs, func(d diff.Diff) bool { return d.Fails(o.failOn) })
	if err := o.printDiffs(diffs, conn.namespace); err != nil {
		return err
	}
	return o.outcome(fails)
}

// connectUnlessDump connects to the cluster. With --against, the connection has only the default namespace.
func (o *diffOptions) connectUnlessDump() (connection, error) {
	if o.against != nil {
		return connection{namespace: cmp.Or(*o.kube.Namespace, metav1.NamespaceDefault)}, nil
	}
	return o.connect("")
}

// predict reads the live objects, and returns what applying the manifests would do to each.
func (o *diffOptions) predict(ctx context.Context, conn connection, manifests *diff.Manifests) ([]diff.Diff, error) {
	const nothingToSay = "The files have no workload, autoscaler or ServiceScale."
	if manifests.IsEmpty() {
		o.note(nothingToSay)
		return nil, nil
	}
	live, err := o.readLive(ctx, conn, manifests)
	if err != nil {
		return nil, err
	}
	diffs := diff.Predict(live, manifests, o.apply)
	if len(diffs) == 0 {
		o.note(nothingToSay)
	}
	if slices.ContainsFunc(diffs, func(d diff.Diff) bool { return d.IsNews() }) {
		o.warnOfUnreadScalers(live)
	}
	return diffs, nil
}

// readLive reads what the manifests will be applied over, from the cluster or from the dump.
func (o *diffOptions) readLive(ctx context.Context, conn connection, manifests *diff.Manifests) (*inventory.Inventory, error) {
	if o.against == nil {
		return manifests.Load(ctx, conn.cluster)
	}
	return snapshot.LoadFiles(ctx, o.against, o.In, snapshot.Options{Depth: details.DepthHistory, Now: o.now()})
}

// warnOfUnreadScalers names the gaps in autoscalers and ServiceScales, which decide what follows a change.
func (o *diffOptions) warnOfUnreadScalers(live *inventory.Inventory) {
	for _, gap := range live.Unread() {
		isGapsKind := func(kind *workload.Kind) bool { return kind.Resource == gap.Resource }
		if slices.ContainsFunc(workload.RelatedKinds(), isGapsKind) {
			o.warn("the answer is partial: %s: %s", gap.Resource, gap.Reason)
		}
	}
}

// printDiffs prints the diffs. The plain table and -o name leave out those that have nothing to say.
func (o *diffOptions) printDiffs(diffs []diff.Diff, namespace string) error {
	isElsewhere := func(d diff.Diff) bool { return d.Metadata.Namespace != namespace }
	columns := render.Columns{NoHeaders: o.output.noHeaders, Namespace: slices.ContainsFunc(diffs, isElsewhere)}
	if format := o.output.format; format == "" || format == "name" {
		diffs = slices.DeleteFunc(diffs, func(d diff.Diff) bool { return !d.IsNews() })
	}
	return printList(o.output, diffs, func() string { return styleFor(o.Out, o.now()).Diffs(diffs, columns) })
}
