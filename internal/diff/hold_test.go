package diff_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/servicescale/kubectl-servicescale/internal/decide/nextapply"
)

// held gives an object the hold's labels. Each of marks is such as "at-least: 8".
func held(o object, marks ...string) object {
	o.labels = "servicescale.dev/held: u, servicescale.dev/intent: oncall"
	for _, mark := range marks {
		key, value, _ := strings.Cut(mark, ": ")
		o.labels += fmt.Sprintf(", servicescale.dev/%s: %q", key, value)
	}
	return o
}

func TestTheCountUnderTheHold(t *testing.T) {
	pin := func(o object) object { return held(o, "at-least: 20", "at-most: 20", "asked-replicas: 3") }
	pinned := pin(twenty).appliedFrom(three)
	aboveFloor := held(twenty, "at-least: 8", "asked-replicas: 20")
	one := deployment("replicas: 1")
	copied := pinned
	copied.labels = strings.Replace(pinned.labels, "held: u", "held: another", 1)
	const application = "---\n{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {name: shop, namespace: argocd}, " +
		"spec: {syncPolicy: {syncOptions: [Replace=true]}}}\n"
	replaced := documents(pinned.annotated("argocd.argoproj.io/tracking-id", "shop:apps/Deployment:shop/web")) + application
	runRows(t, map[string]row{
		"a pin":            {dump: documents(pinned), manifests: documents(three), want: "Unchanged 20", reason: "asks for 3, but intent oncall holds it at 20"},
		"the held count":   {dump: documents(pinned), manifests: documents(twenty), want: "Unchanged 20"},
		"taken out":        {dump: documents(pinned), manifests: documents(omitted), want: "Unchanged 20", reason: "leaves replicas out"},
		"within the range": {dump: documents(aboveFloor.appliedFrom(twenty)), manifests: documents(deployment("replicas: 9")), want: "Changed 9", reason: "allows"},
		"down to a floor":  {dump: documents(aboveFloor.appliedFrom(twenty)), manifests: documents(one), want: "Changed 8", reason: "as far as 8"},
		"a 1 from Helm 3":  {dump: documents(aboveFloor.inRelease().writtenBy(byHelm3, "replicas")), manifests: documents(one), want: "Unchanged 20", reason: "holds"},
		"autoscaled":       {dump: documents(held(twenty).appliedFrom(three)), manifests: documents(three), want: "Unchanged 20", reason: "its autoscaler"},
		"copied labels":    {dump: documents(copied), manifests: documents(three), want: "Changed 3", reason: "sets it"},
		"old labels in the manifest": {
			dump: documents(pinned), manifests: documents(held(three, "at-least: 3", "at-most: 3")), want: "Unchanged 20", reason: "holds it at 20",
		},
		"whatever the release has": {
			dump: documents(pin(twenty).inRelease().writtenBy(byHelm3, "selector")), manifests: documents(omitted), want: "Unchanged 20", reason: "holds it at 20",
		},
		"a conflict with a person": {
			dump: documents(pin(twenty).writtenBy(byServerSide, "selector").writtenBy(byScale, "replicas")), manifests: documents(three),
			want: "Conflict 20", reason: "kubectl scale owns",
		},
		"break-glass": {
			dump: documents(pinned), manifests: documents(three), opts: nextapply.Options{Applier: nextapply.ServerSide, FieldManager: "break-glass"},
			want: "Changed 3", reason: "sets it",
		},
		"replaced": {dump: replaced, manifests: documents(omitted), want: "Unchanged 20", reason: "holds it at 20"},
		"deleted and created again": {
			dump: replaced, manifests: documents(three.annotated("argocd.argoproj.io/sync-options", "Force=true")), want: "Changed 3", reason: "sets it",
		},
	})
}

func TestBoundsUnderTheHold(t *testing.T) {
	const pause = "autoscaling.keda.sh/paused-replicas"
	web := held(twenty).appliedFrom(omitted)
	plain := hpa("minReplicas: 3, maxReplicas: 30")
	floor := held(hpa("minReplicas: 8, maxReplicas: 30"), "at-least: 8", "asked-minReplicas: 3", "asked-maxReplicas: 30")
	floored := documents(web, floor.appliedFrom(plain))
	keda := scaledObject("minReplicaCount: 2")
	stopped := held(keda, "at-least: 0", "at-most: 0").annotated(pause, "0").appliedFrom(keda.annotated(pause, "0"))
	runRows(t, map[string]row{
		"a floor": {dump: floored, manifests: documents(plain), want: "Unchanged 20", reason: "asks for minReplicas: 3, but intent oncall holds it at 8"},
		"within the range": {
			dump: floored, manifests: documents(hpa("minReplicas: 3, maxReplicas: 10")), want: "Changed 20 then 10", reason: "8 to 10 in place of 8 to 30",
		},
		"a maximum below the floor": {
			dump: documents(web, floor.appliedFrom(hpa("maxReplicas: 30"))), manifests: documents(hpa("maxReplicas: 5")),
			want: "Changed 20 then 8", reason: "maxReplicas: 5, but intent oncall holds it at 8",
		},
		"whatever the release has": {
			dump: documents(web, floor.inRelease().writtenBy(byHelm3, "maxReplicas")), manifests: documents(hpa("maxReplicas: 30")),
			want: "Unchanged 20", reason: "leaves minReplicas out",
		},
		"an idle count": {
			dump:      documents(web, held(keda, "at-least: 2").applied()),
			manifests: documents(scaledObject("minReplicaCount: 2, idleReplicaCount: 0")), want: "Unchanged 20", reason: "keeps it out",
		},
		"a stop's pause": {dump: documents(held(deployment("replicas: 0")).appliedFrom(omitted), stopped), manifests: documents(keda), want: "Unchanged 0"},
	})
}
