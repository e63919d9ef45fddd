package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/servicescale/kubectl-servicescale/internal/history/past"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/source/audit"
	"github.com/servicescale/kubectl-servicescale/pkg/snapshot"
)

// pastFlags are the flags that "history" and "watch" share.
type pastFlags struct {
	since    time.Duration
	auditLog []string
}

func (f *pastFlags) add(cmd *cobra.Command, sinceUsage string) {
	cmd.Flags().DurationVar(&f.since, "since", 0, sinceUsage)
	cmd.Flags().StringArrayVar(&f.auditLog, "audit-log", nil,
		"Read this audit log in place of a cluster: a file, a directory, or - for standard input. May be repeated. "+
			"CLUSTER=PATH says which cluster it is from.")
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

// refuseClusterFlags fails if a flag that needs a cluster or a dump was given along with logFlag, which reads a log.
func refuseClusterFlags(cmd *cobra.Command, logFlag string) error {
	if slices.ContainsFunc([]string{"selector", "filename", "local", "contexts"}, cmd.Flags().Changed) {
		return fmt.Errorf("%s reads no cluster or dump and has no labels, so it takes no -l, -f or --contexts; "+
			"name workloads, or use -n", logFlag)
	}
	return nil
}

// toQuery returns what to keep of an audit log or a recording. As for a dump, that is all namespaces unless -n is given.
func (f *pastFlags) toQuery(a *app, scope *scopeFlags, args []string) (past.Query, error) {
	names, err := parseNames(args)
	if err != nil {
		return past.Query{}, err
	}
	// On a cluster, discovery tells that the first of several bare names is a type.
	if typed := asTypeAndNames(names); typed != nil && workload.KindLeadingToWorkload(typed[0].Type) != nil {
		names = typed
	}
	// A shell expands "--audit-log *.log" into one flag and more arguments.
	if i := slices.IndexFunc(names, isFileName); i >= 0 {
		return past.Query{}, fmt.Errorf("%s is a file, and not a workload; give --audit-log before each file, or give it their directory",
			names[i].Name)
	}
	query := past.Query{Names: names, Window: f.since}
	if !scope.allNamespaces {
		query.Namespace = *a.kube.Namespace
	}
	return query, nil
}

// isFileName reports whether an argument that was parsed as a name looks like a path, and such a file exists.
func isFileName(name snapshot.Name) bool {
	hasKnownType := workload.KindCalled(name.Type) != nil || workload.KindLeadingToWorkload(name.Type) != nil
	looksLikePath := name.Type != "" || strings.Contains(name.Name, ".")
	if hasKnownType || !looksLikePath {
		return false
	}
	_, err := os.Stat(filepath.Join(name.Type, name.Name))
	return err == nil
}

// withRecording calls use with a recording, or with standard input for "-". verb says in an error what could not be done.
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

// reportLimitsOf reports the names that a past has nothing on, what it lacks and what it assumes. prefix begins each message.
func (a *app) reportLimitsOf(found *past.Past, prefix string) {
	for _, err := range found.Unmatched {
		a.reportError(fmt.Errorf("%s%w", prefix, err))
	}
	for _, why := range found.Partial {
		a.warn("%sthe answer is partial: %s", prefix, why)
	}
	for _, assumption := range found.Assumptions {
		a.note("%s%s", prefix, assumption)
	}
}
