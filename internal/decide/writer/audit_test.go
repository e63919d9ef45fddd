package writer

import (
	"testing"

	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

func TestOfRequest(t *testing.T) {
	for want, request := range map[string]Request{
		"an unnamed user":                 {},
		"alice":                           {User: "alice"},
		"alice as oncall with kubectl":    {User: "alice", Impersonated: "oncall", UserAgent: "kubectl/v1.34"},
		"alice with kubectl edit":         {User: "alice", Manager: "kubectl-edit", UserAgent: "kubectl/v1.34"},
		"alice with kubectl-servicescale": {User: "alice", Manager: v1alpha1.FieldManager, UserAgent: "kubectl-servicescale/v1"},
		"an HPA":                          {User: "system:kube-controller-manager", IsByHPA: true},
		"an HPA running as alice":         {User: "alice", IsByHPA: true},
	} {
		if got := OfRequest(request).Describe(); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestAnApplyWithoutACountIsOnlyInferred(t *testing.T) {
	got := OfApplyWithoutCount(Request{User: "ci", Manager: "flux"})
	if got.Basis != Inferred || got.Manager != "" || got.User != "ci" {
		t.Errorf("got %+v", got)
	}
}
