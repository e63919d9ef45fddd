package writer

import (
	"cmp"
	"strings"

	"github.com/servicescale/kubectl-servicescale/internal/model/tools"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// anHPA is the name of every HPA in an audit log, where the HPA controller does not say for which it writes.
const anHPA = "an HPA"

// Request is what an audit log has on the sender of a write.
type Request struct {
	Manager      string
	User         string
	Impersonated string
	UserAgent    string
	IsByHPA      bool
}

// OfRequest returns the writer of a request in an audit log.
func OfRequest(r Request) Writer {
	name := cmp.Or(r.User, "an unnamed user")
	if r.IsByHPA {
		name = anHPA
	} else if r.Impersonated != "" {
		name += " as " + r.Impersonated
	}
	return Writer{
		Manager:      r.Manager,
		Basis:        Recorded,
		Name:         name,
		User:         r.User,
		Impersonated: r.Impersonated,
		UserAgent:    r.UserAgent,
	}
}

// OfApplyWithoutCount returns the writer of a count that a server-side apply may have reset by leaving it out.
func OfApplyWithoutCount(r Request) Writer {
	by := OfRequest(r)
	by.Basis = Inferred
	by.Manager = ""
	by.Why = "its server-side apply left replicas out"
	return by
}

// OfUnloggedWrite returns the writer of a count that an audit log shows only in a later request.
func OfUnloggedWrite() Writer {
	return unknown("the log has this count, but not the request that wrote it")
}

// describeClient returns what an audit log adds to a writer's name, such as " with kubectl".
func (w Writer) describeClient() string {
	if w.User == "" {
		return ""
	}
	if w.Name == anHPA {
		if strings.HasPrefix(w.User, "system:") {
			return ""
		}
		// Only the user agent says that this is an HPA, and any client can send that.
		return " running as " + w.User
	}
	if program := w.program(); program != "" {
		return " with " + program
	}
	return ""
}

// program returns the program that a user ran, by its field manager or else its user agent.
func (w Writer) program() string {
	managerNamesTool := w.Manager != "" && !strings.HasPrefix(w.Manager, v1alpha1.FieldManager)
	if managerNamesTool {
		return tools.WriterName(&workload.Workload{}, workload.FieldOwner{Manager: w.Manager})
	}
	agent, _, _ := strings.Cut(w.UserAgent, "/")
	return agent
}
