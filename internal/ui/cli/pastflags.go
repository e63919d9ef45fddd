package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/servicescale/kubectl-servicescale/internal/history"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/source/audit"
)

// pastFlags are those that "history" and "watch" share.
type pastFlags struct {
	since    time.Duration
	auditLog []string
}

func (f *pastFlags) addPastFlags(cmd *cobra.Command, sinceUsage string) {
	cmd.Flags().DurationVar(&f.since, "since", 0, sinceUsage)
	cmd.Flags().StringArrayVar(&f.auditLog, "audit-log", nil, "Read this audit log in place of a cluster: a file, a directory, or - for standard input. May be repeated. CLUSTER=PATH says which cluster it is from.")
}

func (f *pastFlags) check(cmd *cobra.Command) error {
	switch {
	case cmd.Flags().Changed("since") && f.since <= 0:
		return errors.New("--since takes a time that is more than 0, such as 30m or 2h")
	case f.hasAuditPath(""):
		return errors.New("--audit-log needs the name of a file or a directory")
	case f.auditLog != nil:
		return refuseClusterFlags(cmd, "--audit-log")
	}
	return nil
}

// hasAuditPath reports whether an --audit-log has this path, with or without a cluster's name.
func (f *pastFlags) hasAuditPath(path string) bool {
	return slices.ContainsFunc(f.auditLog, func(arg string) bool {
		_, given := audit.SplitArgument(arg)
		return given == path
	})
}

func refuseClusterFlags(cmd *cobra.Command, flag string) error {
	if slices.ContainsFunc([]string{"selector", "filename", "local", "contexts"}, cmd.Flags().Changed) {
		return fmt.Errorf("%s reads no cluster or dump and has no labels, so it takes no -l, -f or --contexts; name workloads, or use -n", flag)
	}
	return nil
}

// query covers all namespaces unless -n is given, as a dump does.
func (f *pastFlags) query(a *app, scope *scopeFlags, args []string) (q history.Query, err error) {
	if q.Window = f.since; !scope.allNamespaces {
		q.Namespace = *a.kube.Namespace
	}
	q.Names, err = parseNames(args)
	for _, name := range q.Names {
		// A shell expands "--audit-log *.log" so.
		mayBePath := workload.KindCalled(name.Type) == nil && (strings.Contains(name.Name, ".") || name.Type != "")
		if _, statErr := os.Stat(strings.TrimPrefix(name.Type+"/"+name.Name, "/")); statErr == nil && mayBePath {
			return q, fmt.Errorf("%s is a file, and not a workload; give --audit-log before each file, or give it their directory", name.Name)
		}
	}
	return q, err
}

// withRecording takes "-" for standard input. verb is for the error.
func (a *app) withRecording(path, verb string, use func(io.Reader) error) error {
	recording := a.In
	if path != "-" {
		file, err := os.Open(path) //nolint:gosec // The user named it.
		if err != nil {
			return fmt.Errorf("cannot open the recording: %w", err)
		}
		defer func() { _ = file.Close() }()
		recording = file
	}
	if err := use(recording); err != nil {
		return fmt.Errorf("cannot %s %s: %w", verb, path, err)
	}
	return nil
}
