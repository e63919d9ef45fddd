package rig

import (
	"fmt"
	"os/exec"
	"slices"
	"strings"

	"github.com/servicescale/kubectl-servicescale/internal/history"
	"github.com/servicescale/kubectl-servicescale/internal/history/past"
	"github.com/servicescale/kubectl-servicescale/pkg/apply"
	"github.com/servicescale/kubectl-servicescale/pkg/inspect"
	"github.com/servicescale/kubectl-servicescale/pkg/snapshot"
)

// Do runs a command line that needs no quoting.
func (u *User) Do(line string) Result {
	u.t.Helper()
	return u.Begin(line).Wait()
}

// Begin is Do in the background. It allows for a held request, and for a server
// that is slow on a busy machine.
func (u *User) Begin(line string) *Process {
	u.t.Helper()
	return u.Start(append(strings.Fields(line), "--request-timeout", Timeout.String())...)
}

// Paste has a shell split a suggested command, and runs it through the real kubectl.
func (u *User) Paste(command string) Result {
	u.t.Helper()
	out, err := exec.CommandContext(u.t.Context(), "sh", "-c", `printf '%s\n' `+command).Output()
	Check(u.t, err)
	words := strings.Split(strings.TrimSuffix(string(out), "\n"), "\n")
	if words[0] != "kubectl" {
		u.t.Fatalf("%q is not a kubectl command", command)
	}
	return u.Kubectl(words[1:]...)
}

// Items decodes the List that a command printed with -o json.
func Items[T any](result Result) []T {
	result.t.Helper()
	var list struct{ Items []T }
	result.Decode(&list)
	return list.Items
}

// Change runs a command on one workload and returns its ScaleChange.
func (u *User) Change(exit int, line string) apply.Change {
	u.t.Helper()
	result := u.Do(line + " -o json").WantExit(exit)
	changes := Items[apply.Change](result)
	if len(changes) != 1 {
		u.t.Fatalf("want one change:\n%s", result)
	}
	return changes[0]
}

// WantChange runs a command on one workload, and checks what it reports.
func (u *User) WantChange(exit int, line string, outcome apply.Outcome, from, to int32) apply.Change {
	u.t.Helper()
	change := u.Change(exit, line)
	if change.From == nil || change.To == nil {
		u.t.Fatalf("a count is missing: %+v", change)
	}
	if change.Outcome != outcome || *change.From != from || *change.To != to {
		u.t.Fatalf("%s: got %s from %d to %d (%s), want %s from %d to %d",
			line, change.Outcome, *change.From, *change.To, change.Message, outcome, from, to)
	}
	return change
}

// Explain returns the plugin's report on one workload.
func (u *User) Explain(args ...string) (report inspect.Report) {
	u.t.Helper()
	u.Run(append([]string{"explain", "-o", "json"}, args...)...).WantExit(0).Decode(&report)
	return report
}

// Reports returns what "get" reports.
func (u *User) Reports(args ...string) []inspect.Report {
	u.t.Helper()
	return Items[inspect.Report](u.Run(append([]string{"get", "-o", "json"}, args...)...).WantExit(0))
}

// AwaitReport returns the plugin's explanation of "web" once check accepts it. It
// waits through the library, which costs far less than a process for each poll.
func (ns *Namespace) AwaitReport(check func(*inspect.Report) error) (report inspect.Report) {
	ns.t.Helper()
	connection, err := snapshot.NewCluster(ns.cluster.Config(), snapshot.ClusterOptions{})
	Check(ns.t, err)
	opts := snapshot.Options{Namespace: ns.Name, Names: []snapshot.Name{{Name: "web"}}}
	Eventually(ns.t, func() error {
		snap, err := snapshot.Load(ns.t.Context(), connection, opts)
		if err != nil {
			return err
		}
		report = inspect.Workloads(snap)[0]
		if found, isDropped := past.ReadFalls(ns.t.Context(), connection, snap).Drops()[report.Ref()]; isDropped {
			history.AddDrop(&report, found, snap.Origin())
		}
		if err := check(&report); err != nil {
			return err
		}
		// The plugin's own report must pass too.
		report = ns.Explain("web")
		return check(&report)
	})
	return report
}

// AwaitFindings is AwaitReport for exactly these findings.
func (ns *Namespace) AwaitFindings(want ...inspect.Code) inspect.Report {
	ns.t.Helper()
	return ns.AwaitReport(func(report *inspect.Report) error {
		if !slices.Equal(Codes(report), want) {
			return fmt.Errorf("the findings are %+v, want %v", report.Findings, want)
		}
		return nil
	})
}

// Codes returns the codes of a report's findings.
func Codes(report *inspect.Report) (codes []inspect.Code) {
	for _, finding := range report.Findings {
		codes = append(codes, finding.Code)
	}
	return codes
}
