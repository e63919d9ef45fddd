package diff_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/servicescale/kubectl-servicescale/internal/decide/nextapply"
	"github.com/servicescale/kubectl-servicescale/internal/diff"
)

// row is one run of diff on one workload.
type row struct {
	dump, manifests string
	opts            nextapply.Options
	// want is "OUTCOME TO", or "OUTCOME TO then NEXT". A count that is not known is "?".
	want string
	// reason is the part of the message that tells this case from others. If it is empty, so is the message.
	reason string
}

func runRows(t *testing.T, rows map[string]row) {
	for name, row := range rows {
		t.Run(name, func(t *testing.T) {
			diffs := predict(t, row.dump, row.manifests, row.opts)
			if len(diffs) != 1 {
				t.Fatalf("got %+v, want one workload", diffs)
			}
			got := diffs[0]
			hasReason := strings.Contains(got.Message, row.reason) && (row.reason != "" || got.Message == "")
			if summarize(got) != row.want || !hasReason {
				t.Errorf("got %s: %s\nwant %s: %s", summarize(got), got.Message, row.want, row.reason)
			}
		})
	}
}

func summarize(d diff.Diff) string {
	summary := string(d.Outcome) + " ?"
	if d.To != nil {
		summary = fmt.Sprintf("%s %d", d.Outcome, *d.To)
	}
	if d.Next != nil {
		summary += fmt.Sprintf(" then %d", *d.Next)
	}
	return summary
}

var (
	three   = deployment("replicas: 3")
	omitted = deployment("")
	twenty  = deployment("replicas: 20")
)

func TestTheCountUnderKubectl(t *testing.T) {
	scaled := twenty.appliedFrom(three).writtenBy(byScale, "replicas")
	scaledServerSide := twenty.writtenBy(byServerSide, "selector").writtenBy(byScale, "replicas")
	spinnaker := scaled.annotated("moniker.spinnaker.io/application", "shop")
	const keepsCapacity = "strategy.spinnaker.io/use-source-capacity"
	runRows(t, map[string]row{
		"the same count": {dump: documents(three.applied()), manifests: documents(three), want: "Unchanged 3"},
		"scaled since":   {dump: documents(scaled), manifests: documents(three), want: "Changed 3", reason: "If 20 is meant to last"},
		"taken out":      {dump: documents(scaled), manifests: documents(omitted), want: "Changed 1", reason: "default of 1"},
		"the safe steps": {dump: documents(scaled), manifests: documents(omitted), want: "Changed 1", reason: "--server-side --field-manager handover. Then take"},
		"never stated":   {dump: documents(twenty.appliedFrom(omitted)), manifests: documents(omitted), want: "Unchanged 20"},
		"no value": {
			dump: documents(twenty.appliedFrom(omitted)), manifests: documents(deployment("replicas: null")),
			want: "Changed 1", reason: "no value counts as 1",
		},
		"gained beside an HPA": {
			dump: documents(twenty.appliedFrom(omitted), hpa("minReplicas: 5, maxReplicas: 30").applied()), manifests: documents(three),
			want: "Changed 3 then 5", reason: "Leave replicas out",
		},
		"server-side, scaled since": {dump: documents(scaledServerSide), manifests: documents(three), want: "Conflict 20", reason: "kubectl scale owns"},
		"server-side, forced": {
			dump: documents(scaledServerSide), manifests: documents(three), opts: nextapply.Options{ForceConflicts: true},
			want: "Changed 3", reason: "--server-side sets it",
		},
		"server-side, taken out after a scale": {dump: documents(scaledServerSide), manifests: documents(omitted), want: "Unchanged 20"},
		"server-side, taken out by its only owner": {
			dump: documents(three.writtenBy(byServerSide, "selector", "replicas")), manifests: documents(omitted),
			want: "Changed 1", reason: "only owner",
		},
		"no record of an applier": {dump: documents(twenty.writtenBy(byScale, "replicas")), manifests: documents(three), want: "Unknown ?", reason: "--applier"},
		"no managedFields": {
			dump: documents(twenty.stored()), manifests: documents(three), opts: nextapply.Options{Applier: nextapply.ServerSide},
			want: "Unknown ?", reason: "--show-managed-fields",
		},
		"a tool that keeps the count": {dump: documents(spinnaker.annotated(keepsCapacity, "true")), manifests: documents(three), want: "Unchanged 20"},
		"a manifest that tells it to": {dump: documents(spinnaker), manifests: documents(three.annotated(keepsCapacity, "true")), want: "Unchanged 20"},
		"a named kubectl has no other tool's exemption": {
			dump: documents(spinnaker.annotated(keepsCapacity, "true")), manifests: documents(three), opts: nextapply.Options{Applier: nextapply.Kubectl},
			want: "Changed 3", reason: "kubectl apply sets it",
		},
		"a tool whose exemption cannot be read": {
			dump: documents(twenty.writtenBy("manager: HashiCorp, operation: Update", "replicas")), manifests: documents(three),
			want: "Unknown ?", reason: "ignore_changes",
		},
	})
}

func TestTheCountUnderHelm(t *testing.T) {
	const lookup = `{{ dig "spec" "replicas" 3 (lookup "apps/v1" "Deployment" .Release.Namespace "web") }}`
	scaled := twenty.inRelease().writtenBy(byHelm3, "selector").writtenBy(byScale, "replicas")
	stated := release{manifest: documents(three), template: documents(three)}
	looksUp := release{manifest: documents(three), template: documents(deployment("replicas: " + lookup))}
	unrelatedLookup := stated
	unrelatedLookup.helpers = `{{ define "unused" }}` + lookup + `{{ end }}`
	runRows(t, map[string]row{
		"scaled since":        {dump: documents(scaled, stated), manifests: documents(three), want: "Changed 3", reason: "Helm sets it"},
		"taken out":           {dump: documents(scaled, stated), manifests: documents(omitted), want: "Changed 1", reason: "default of 1"},
		"never stated":        {dump: documents(scaled, release{manifest: documents(omitted)}), manifests: documents(omitted), want: "Unchanged 20"},
		"the record was lost": {dump: documents(scaled), manifests: documents(omitted), want: "Unknown ?", reason: "lacks the Secrets"},
		"a count from lookup": {dump: documents(scaled, looksUp), manifests: documents(three), want: "Unknown ?", reason: "--dry-run=server"},
		"an unrelated lookup": {dump: documents(scaled, unrelatedLookup), manifests: documents(three), want: "Changed 3", reason: "Helm sets it"},
		"taken out after having no value": {
			dump: documents(scaled, release{manifest: documents(deployment("replicas: null"))}), manifests: documents(omitted),
			want: "Changed 1", reason: "default of 1",
		},
		"not released yet": {
			dump: documents(twenty.applied()), manifests: documents(omitted), opts: nextapply.Options{Applier: nextapply.Helm3},
			want: "Unknown ?", reason: "in no Helm release yet",
		},
	})
}

func TestWorkloadsThatTheDumpLacks(t *testing.T) {
	other := strings.ReplaceAll(documents(three.applied()), "name: web", "name: api")
	steady := serviceScale("intents: {steady: {replicas: 4}}")
	runRows(t, map[string]row{
		"a new one":               {dump: other, manifests: documents(three), want: "Created 3", reason: "is new"},
		"with its ServiceScale":   {dump: other, manifests: documents(omitted, steady), want: "Created 1 then 4", reason: "then takes it to 4"},
		"only its autoscaler":     {dump: other, manifests: documents(hpa("maxReplicas: 9")), want: "Unknown ?", reason: "neither there nor"},
		"in the wrong namespace":  {dump: strings.ReplaceAll(other, "shop", "bank"), manifests: documents(three), want: "Unknown ?", reason: "-n"},
		"its kind was not dumped": {dump: documents(hpa("maxReplicas: 9").applied()), manifests: documents(three), want: "Unknown ?", reason: "no deployments"},
	})
}

func TestAutoscalers(t *testing.T) {
	const pause = "autoscaling.keda.sh/paused-replicas"
	web := twenty.appliedFrom(omitted)
	plain := hpa("minReplicas: 3, maxReplicas: 30")
	noMinimum := hpa("maxReplicas: 30")
	patched := hpa("minReplicas: 15, maxReplicas: 30").appliedFrom(noMinimum).writtenBy(byPatch, "minReplicas")
	floored := hpa("minReplicas: 8, maxReplicas: 30").appliedFrom(plain).
		annotated("servicescale.dev/bounds", `{"own":{"min":3,"max":30},"written":{"min":8,"max":30}}`)
	keda := scaledObject("minReplicaCount: 2")
	defaults := scaledObject("minReplicaCount: 0, maxReplicaCount: 100")
	steady := serviceScale("intents: {steady: {replicas: 20}}").applied()
	runRows(t, map[string]row{
		"the same bounds":     {dump: documents(web, plain.applied()), manifests: documents(plain), want: "Unchanged 20"},
		"a minimum taken out": {dump: documents(web, plain.applied()), manifests: documents(noMinimum), want: "Unchanged 20", reason: "1 to 30 in place of 3 to 30"},
		"a patched minimum":   {dump: documents(web, patched), manifests: documents(noMinimum), want: "Unchanged 20"},
		"a minimum with no value": {
			dump: documents(web, patched), manifests: documents(hpa("minReplicas: null, maxReplicas: 30")),
			want: "Unchanged 20", reason: "1 to 30 in place of 15 to 30",
		},
		"a lower maximum": {
			dump: documents(web, plain.applied()), manifests: documents(hpa("maxReplicas: 10")), want: "Changed 20 then 10", reason: "takes it to 10",
		},
		"a maximum below a patched minimum": {
			dump: documents(web, patched), manifests: documents(hpa("maxReplicas: 10")), want: "Conflict 20", reason: "minReplicas of 15 stays",
		},
		"a bound that another owns": {
			dump: documents(web, patched), manifests: documents(plain), opts: nextapply.Options{Applier: nextapply.ServerSide},
			want: "Conflict 20", reason: "kubectl patch owns",
		},
		"a bound that an intent moved": {dump: documents(web, floored), manifests: documents(plain), want: "Changed 20", reason: "undoes the intents"},
		"repointed": {
			dump: documents(web, plain.applied(), steady), manifests: documents(hpaOfServiceScale("web", "minReplicas: 3, maxReplicas: 30")),
			want: "Unchanged 20", reason: "running controller",
		},
		"repointed to nothing": {
			dump: documents(web, plain.applied(), steady), manifests: documents(hpaOfServiceScale("typo", "minReplicas: 3, maxReplicas: 30")),
			want: "Unknown 20", reason: "does not exist",
		},
		"a pause in the files": {
			dump: documents(web, keda.applied()), manifests: documents(keda.annotated(pause, "0")), want: "Changed 20 then 0", reason: "holds it at 0",
		},
		"a pause that leaves the files": {
			dump: documents(web, keda.annotated(pause, "20").applied()), manifests: documents(keda), want: "Unchanged 20", reason: "ends",
		},
		"default bounds spelled out": {
			dump: documents(web, scaledObject("").applied()), manifests: documents(defaults), want: "Unchanged 20",
		},
		"default bounds taken out": {
			dump: documents(web, defaults.applied()), manifests: documents(scaledObject("")), want: "Unchanged 20",
		},
		"an idle count": {
			dump: documents(web, keda.applied()), manifests: documents(scaledObject("minReplicaCount: 2, idleReplicaCount: 0")),
			want: "Unchanged 20", reason: "idleReplicaCount",
		},
		"someone else's pause": {dump: documents(web, keda.applied().annotated(pause, "20")), manifests: documents(keda), want: "Unchanged 20"},
	})
}

func TestEveryPartOfAServiceScaleCounts(t *testing.T) {
	const intents = "intents: {steady: {replicas: 8}, small: {replicas: 2}}"
	change := func(count int, from, to, want, reason string) row {
		web := deployment(fmt.Sprintf("replicas: %d", count)).appliedFrom(omitted)
		return row{dump: documents(web, serviceScale(from).applied()), manifests: documents(serviceScale(to)), want: want, reason: reason}
	}
	suspended := serviceScale("suspend: true, " + intents).appliedFrom(serviceScale(intents))
	failedOver := serviceScale("intents: {steady: {replicas: 10}, west: {percent: 200}}").appliedFrom(serviceScale("intents: {steady: {replicas: 10}}"))
	web := twenty.appliedFrom(omitted)
	runRows(t, map[string]row{
		"a new maximum":   change(8, intents, "maxReplicas: 5, "+intents, "Changed 8 then 5", "from none to 5"),
		"a lost maximum":  change(5, "maxReplicas: 5, "+intents, intents, "Changed 5 then 8", "from 5 to none"),
		"another count":   change(8, intents, "intents: {steady: {replicas: 9}}", "Changed 8 then 9", "steady becomes 9"),
		"a new priority":  change(8, intents, "intents: {steady: {replicas: 8}, small: {replicas: 2, priority: 1}}", "Changed 8 then 2", "priority"),
		"only a reason":   change(8, intents, "intents: {steady: {replicas: 8, reason: new}, small: {replicas: 2}}", "Unchanged 8", ""),
		"a suspension":    change(8, intents, "suspend: true, "+intents, "Unchanged 8", "is suspended"),
		"a minimum of 1":  change(1, "minReplicas: 1, intents: {steady: {replicas: 0}}", "intents: {steady: {replicas: 0}}", "Changed 1 then 0", "from 1 to none"),
		"still suspended": {dump: documents(web, suspended), manifests: documents(serviceScale(intents)), want: "Unchanged 20"},
		"resumed": {
			dump: documents(web, suspended), manifests: documents(serviceScale("suspend: false, " + intents)),
			want: "Changed 20 then 8", reason: "is resumed",
		},
		"another's intent stays": {
			dump: documents(web, failedOver), manifests: documents(serviceScale("intents: {steady: {replicas: 10}}")), want: "Unchanged 20",
		},
		"another's intent goes with the key": {
			dump: documents(web, failedOver), manifests: documents(serviceScale("")), want: "Changed 20", reason: "wipes intent west",
		},
	})
}

func TestWhatLeavesAChartIsDeleted(t *testing.T) {
	web := twenty.inRelease().writtenBy(byHelm4, "selector")
	steady := serviceScale("intents: {steady: {replicas: 20}}")
	chart := release{manifest: documents(omitted, steady), isServerSide: true}
	own := steady.inRelease().writtenBy(byHelm4, "targetRef", "intents.steady")
	shared := serviceScale("intents: {steady: {replicas: 20}, launch: {atLeast: 1}}").inRelease().
		writtenBy(byHelm4, "targetRef", "intents.steady").writtenBy("manager: launcher, operation: Apply", "intents.launch")
	bare := documents(omitted)
	runRows(t, map[string]row{
		"with its own intent":      {dump: documents(web, own, chart), manifests: bare, want: "Unchanged 20", reason: "steady (20) is removed"},
		"known by Helm's entry":    {dump: documents(web, own), manifests: bare, want: "Unchanged 20", reason: "Helm deletes it"},
		"with another's intent":    {dump: documents(web, shared, chart), manifests: bare, want: "Changed 20", reason: "wipes intent launch"},
		"another's, and no record": {dump: documents(web, shared), manifests: bare, want: "Changed 20", reason: "wipes intent launch"},
		"with unread intents":      {dump: documents(web, chart), manifests: bare, want: "Unknown 20", reason: "Helm deletes ServiceScale web"},
		"unless it is kept":        {dump: documents(web, own.annotated("helm.sh/resource-policy", "keep"), chart), manifests: bare, want: "Unchanged 20"},
	})
}

func TestManifestsThatNoServerTakesAreErrors(t *testing.T) {
	for field, manifest := range map[string]object{
		"spec.maxReplicas": hpa("minReplicas: 3"),
		"spec.minReplicas": hpa("minReplicas: 3, maxReplicas: 2"),
		"spec.replicas":    deployment("replicas: -1"),
		"maxReplicas":      serviceScale("minReplicas: 3, maxReplicas: 2"),
	} {
		_, err := diff.ReadManifests(t.Context(), []string{"-"}, strings.NewReader(manifest.String()), diff.ReadOptions{Namespace: "shop"})
		if err == nil || !strings.Contains(err.Error(), field) {
			t.Errorf("got %v, want an error about %s", err, field)
		}
	}
}
