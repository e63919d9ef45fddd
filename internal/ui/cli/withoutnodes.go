package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/servicescale/kubectl-servicescale/internal/fleet/action"
)

// withoutNodesFlag is --without-nodes.
type withoutNodesFlag struct {
	selector string
}

const withoutNodesName = "without-nodes"

func (f *withoutNodesFlag) add(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.selector, withoutNodesName, "",
		"Forecast as if the nodes with these labels were gone, such as topology.kubernetes.io/zone=a.")
}

// toSelector returns the selector, or nil without the flag. writes says that the command is not a dry run.
func (f *withoutNodesFlag) toSelector(cmd *cobra.Command, writes bool) (labels.Selector, error) {
	if !cmd.Flags().Changed(withoutNodesName) {
		return nil, nil
	}
	selector, err := labels.Parse(f.selector)
	switch {
	case err != nil || selector.Empty():
		return nil, fmt.Errorf("--without-nodes: %q is not a label selector, as topology.kubernetes.io/zone=a is", f.selector)
	case writes:
		return nil, errors.New("--without-nodes only supposes that the nodes are gone, so it needs --dry-run")
	}
	return selector, nil
}

// readRoom starts to read the source's nodes and pods. For files that happens in the next load.
// It returns nil for a context that is broken.
func (s *source) readRoom(ctx context.Context) *action.Room {
	switch {
	case s.broken != nil:
		return nil
	case s.cluster == nil:
		return action.RoomInFiles(&s.options)
	}
	return action.ReadRoom(ctx, s.cluster)
}
