package install

import (
	"context"
	_ "embed"
	"fmt"

	registration "k8s.io/api/admissionregistration/v1"
	"k8s.io/apimachinery/pkg/util/version"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

//go:embed guard.yaml
var guardManifests string

// guardLabel on a namespace keeps the guard out of it with "off", and to the scale subresource with "scale".
const guardLabel = v1alpha1.Group + "/guard"

// Guard is what the API server does with a write that goes around a ServiceScale.
type Guard string

// The values of Guard.
const (
	GuardWarn Guard = "warn"
	GuardDeny Guard = "deny"
	GuardOff  Guard = "off"
)

// Manifests returns the guard's objects.
func (g Guard) Manifests() (Manifests, error) {
	action := registration.Warn
	if g == GuardDeny {
		action = registration.Deny
	}
	return expand(guardManifests, map[string]string{
		"ACTIONS":              toJSON([]registration.ValidationAction{action, registration.Audit}),
		"RULES":                toJSON(guardRules()),
		"LABEL":                toJSON(guardLabel),
		"PASSING_MANAGERS":     toJSON(passingManagers()),
		"WORKLOAD_CONTROLLERS": toJSON(workloadControllers()),
	})
}

// guardRules match each update of a workload, or of its scale subresource.
func guardRules() (rules []registration.RuleWithOperations) {
	for _, kind := range workload.Kinds() {
		rule := newRule(kind.Group, kind.Resource, registration.Update)
		rule.Resources = append(rule.Resources, kind.Resource+"/scale")
		rules = append(rules, rule)
	}
	return rules
}

// CheckGuard fails if the cluster cannot run the guard. It writes nothing.
func (in *Installer) CheckGuard(ctx context.Context) error {
	running, err := in.readServerVersion(ctx)
	if err != nil {
		return err
	}
	if running.LessThan(version.MajorMinor(1, 30)) {
		return fmt.Errorf("the guard is a ValidatingAdmissionPolicy, which needs Kubernetes 1.30 or later, and the cluster runs %s; "+
			"nothing was installed, so leave out --guard to install the rest", running.name)
	}
	return nil
}

// SetGuard creates, updates or deletes the guard.
func (in *Installer) SetGuard(ctx context.Context, g Guard) error {
	manifests, err := g.Manifests()
	if err != nil {
		return err
	}
	if g != GuardOff {
		return in.applyAll(ctx, manifests)
	}
	return in.deletePolicies(ctx, manifests)
}
