package evidence

import (
	"fmt"
	"strings"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/text"
)

// describeStatus returns a sentence on the first few statements of an object, without its subject, or "".
func describeStatus(statements []Statement) string {
	const most = 3
	var quoted []string
	for _, statement := range statements[:min(len(statements), most)] {
		quoted = append(quoted, statement.String())
	}
	if len(quoted) == 0 {
		return ""
	}
	return "reports " + strings.Join(quoted, "; ")
}

// describeSettings lists the first few settings as "path=value", those of the spec first, or returns "".
func describeSettings(settings []workload.Setting) string {
	var described []string
	for _, setting := range settings {
		// A switch that is off says nothing, and a list in a status is a log.
		isLogged := !setting.IsOfSpec() && strings.Contains(setting.Path, "[")
		isInPath := setting.Key() == "containerName"
		if setting.Value != "false" && !isLogged && !isInPath {
			described = append(described, strings.TrimPrefix(setting.Path, "spec.")+"="+setting.Value)
		}
	}
	return text.Several(described)
}

// DescribeState continues a sentence on an object with its pauses, its pending change and its status, or returns "".
func DescribeState(g *workload.Generic) string {
	var clauses []string
	if g.Deleting {
		clauses = append(clauses, describeDeletion(g.Finalizers))
	}
	if pauses := pausesOf(g); len(pauses) > 0 {
		clauses = append(clauses, "has "+text.Few(pauses))
	}
	if g.HasPendingChange() {
		clauses = append(clauses, describePending(g))
	}
	if status := describeStatus(statementsOf(g)); status != "" {
		clauses = append(clauses, status)
	}
	return strings.Join(clauses, ". It ")
}

func describePending(g *workload.Generic) string {
	return fmt.Sprintf("has a change that its operator has not applied: the status is of generation %d, and the spec of %d",
		g.ObservedGeneration, g.Generation)
}

func describeDeletion(finalizers []string) string {
	if len(finalizers) == 0 {
		return "is being deleted"
	}
	return "is being deleted, and waits for the finalizer " + text.Few(finalizers)
}

// firstMessage returns the message of an object's weightiest statement, or "".
func firstMessage(g *workload.Generic) string {
	if statements := statementsOf(g); len(statements) > 0 {
		return text.Quote(statements[0].Message)
	}
	return ""
}
