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

	"github.com/servicescale/kubectl-servicescale/internal/diff"
	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/source/details"
	"github.com/servicescale/kubectl-servicescale/internal/ui/render"
	"github.com/servicescale/kubectl-servicescale/pkg/snapshot"
)

type diffOptions struct {
	*app
	diff.Options
	filenames, against []string
	output             *output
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
			to say. Exits 1 if a count would change, an apply would conflict, or it cannot tell.`),
		Example: templates.Examples(`
			# Before a Helm upgrade
			helm template shop ./chart | kubectl servicescale diff -f - -n shop

			# Before a move to server-side apply
			kubectl servicescale diff -f manifests/ --applier server-side

			# Against a dump, with no cluster
			kubectl servicescale diff -f rendered/ -n shop --against dump.yaml`),
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			if err := o.check(cmd); err != nil {
				return err
			}
			if o.output, err = outputFlags.toOutput(a.Out); err != nil {
				return err
			}
			return o.run(cmd.Context())
		},
	}
	cmd.Flags().StringSliceVarP(&o.filenames, "filename", "f", nil, "The manifests: a file, a directory, or - for standard input.")
	cmd.Flags().StringSliceVar(&o.against, "against", nil, "Compare with this dump in place of a cluster.")
	cmd.Flags().StringVar((*string)(&o.Applier), "applier", "", "One of "+strings.Join(diff.Appliers(), ", ")+". By default it is inferred from each live object.")
	setChoices(cmd, "applier", diff.Appliers()...)
	cmd.Flags().StringVar(&o.FieldManager, "field-manager", "", "The field manager of a server-side apply. By default it is the one that applied last, or kubectl.")
	cmd.Flags().BoolVar(&o.ForceConflicts, "force-conflicts", false, "A server-side apply will be forced.")
	outputFlags.add(cmd)
	return cmd
}

func (o *diffOptions) check(cmd *cobra.Command) error {
	switch {
	case len(o.filenames) == 0:
		return errors.New("name the manifests with -f, such as: helm template shop ./chart | kubectl servicescale diff -f -")
	case cmd.Flags().Changed("against") && len(o.against) == 0:
		return errors.New("--against needs the name of a dump")
	case slices.Contains(o.filenames, "-") && slices.Contains(o.against, "-"):
		return errors.New("standard input can be read only once; save the dump or the manifests to a file")
	case o.Applier != "" && !slices.Contains(diff.Appliers(), string(o.Applier)):
		return fmt.Errorf("%q is not an applier; use one of %s", o.Applier, strings.Join(diff.Appliers(), ", "))
	}
	return nil
}

func (o *diffOptions) run(ctx context.Context) (err error) {
	c := connection{namespace: cmp.Or(*o.kube.Namespace, metav1.NamespaceDefault)}
	if o.against == nil {
		if c, err = o.connect(""); err != nil {
			return err
		}
	}
	manifests, err := diff.ReadManifests(ctx, o.filenames, o.In, c.namespace)
	if err != nil {
		return err
	}
	for _, ref := range manifests.LeftOut {
		o.warn("the answer is partial: left out %s, whose kind diff does not cover", ref)
	}
	var diffs []diff.Diff
	if manifests.IsEmpty() {
		o.note("The files have no workload, autoscaler or ServiceScale.")
	} else if diffs, err = o.predict(ctx, c, manifests); err != nil {
		return err
	}
	columns := render.Columns{NoHeaders: o.output.noHeaders, Namespace: slices.ContainsFunc(diffs, func(d diff.Diff) bool { return d.Metadata.Namespace != c.namespace })}
	if format := o.output.format; format == "" || format == "name" {
		diffs = slices.DeleteFunc(diffs, func(d diff.Diff) bool { return !d.IsNews() })
	}
	if err := printList(o.output, diffs, func() string { return styleFor(o.Out, o.now()).Diffs(diffs, columns) }); err != nil {
		return err
	}
	return o.outcome(slices.ContainsFunc(diffs, func(d diff.Diff) bool { return d.Fails() }))
}

func (o *diffOptions) predict(ctx context.Context, c connection, manifests *diff.Manifests) ([]diff.Diff, error) {
	var snap *inventory.Inventory
	var err error
	if o.against == nil {
		snap, err = manifests.Load(ctx, c.cluster)
	} else {
		snap, err = snapshot.LoadFiles(ctx, o.against, o.In, snapshot.Options{Depth: details.DepthExplain, Now: o.now()})
	}
	if err != nil {
		return nil, err
	}
	diffs := diff.Predict(snap, manifests, o.Options)
	for _, gap := range snap.Unread() {
		// What follows a change depends on these.
		isRelated := slices.ContainsFunc(workload.RelatedKinds(), func(kind *workload.Kind) bool { return kind.Resource == gap.Resource })
		if isRelated && slices.ContainsFunc(diffs, func(d diff.Diff) bool { return d.IsNews() }) {
			o.warn("the answer is partial: %s: %s", gap.Resource, gap.Reason)
		}
	}
	return diffs, nil
}
