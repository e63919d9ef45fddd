package render_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/servicescale/kubectl-servicescale/internal/history"
	"github.com/servicescale/kubectl-servicescale/internal/history/past"
	"github.com/servicescale/kubectl-servicescale/internal/ui/render"
	"github.com/servicescale/kubectl-servicescale/pkg/inspect"
	"github.com/servicescale/kubectl-servicescale/pkg/snapshot"
)

// gist is, for each case, the words that carry its answer.
var gist = map[string]string{
	"argocd-respects-ignore":            "may have been the live count",
	"crashloop-after-rollout":           "2 pods are in CrashLoopBackOff (OOMKilled)",
	"downscaler-saved-wrong-count":      "it will stay at 2, although its manifest",
	"flagger-canary-at-zero":            "only during a canary",
	"flux-resets-hpa":                   "Flux Kustomization apps also writes it and is the likely cause (inferred)",
	"go-downscaler":                     "a downscaler  2",
	"helm-configmap-driver":             "the next upgrade sets it back to 2",
	"helm3-removed-replicas":            "took out replicas: 3",
	"helm4-conflict-with-hpa":           "revision 2 failed with a conflict",
	"hpa-lowercase-kind":                "between 3 and 5",
	"hpa-memory-rounds-up":              "= 2.45, rounded up to 3; it shrinks at 40% or less",
	"hpa-min-zero-disabled":             "wakes only what it scaled to 0 itself",
	"hpa-one-metric-failing":            "will not scale down. It still scales up on cpu",
	"hpa-stabilizing-at-max":            "shrinks after its stabilization window",
	"hpa-stop-not-held":                 "may wake the workload",
	"hpa-under-another-manager":         "HPA web (inferred",
	"karmada-resets-hpa":                "set to 1 (3 times",
	"keda-active-manual-zero":           "will scale it up again",
	"keda-failing-at-zero":              "fallback of 1, which has not been applied",
	"keda-idle":                         "between 0 and 4; idle",
	"keda-not-ready":                    "nothing autoscales",
	"keda-paused":                       "does not follow load",
	"keda-servicescale-active":          "KEDA ScaledObject idle (inferred)",
	"keda-servicescale-idle":            "KEDA ScaledObject worker (inferred)",
	"kube-green-asleep":                 "until kube-green wakes it",
	"pending-outside-rollout":           "3 node(s) were unschedulable",
	"pulumi-vs-proportional-autoscaler": "fails with a conflict",
	"quota-freed-backing-off":           "has room now (2Gi of 10Gi",
	"replicaset-collision-storm":        "the variable REGION",
	"spinnaker-redeploy-resets":         "use-source-capacity",
	"statefulset-broken-ordinal":        "kubectl delete pod ledger-0 --dry-run",
}

var gistOfRollouts = map[string]string{
	"cloneset-claims-deleted-on-shrink":  "deletes the volume claims",
	"cloneset-inplace-update":            "(3 ready)",
	"cloneset-predelete-hook":            "until something removes the label app=hook",
	"cloneset-scale-up-limited":          "only 3 of 5 pods exist",
	"cloneset-stale-failedscale":         "5 wanted, 5 current, 5 ready",
	"rollout-abort-delay-stale":          "active ReplicaSet bgabo-5495b75688 has 3 of 3 pods ready",
	"rollout-abort-stalls-without-drift": "canary ctl2-dc7c9944c still has 50% of the traffic",
	"rollout-aborted":                    "Rollout aborted update to revision 2, so it is Degraded",
	"rollout-bluegreen-preview":          "preview, revision 2",
	"rollout-canary-at-step":             "waits at CanaryPauseStep, where it still scales",
	"rollout-deadline-scaled-to-bad":     "has timed out progressing",
	"rollout-experiment":                 "no drift",
	"rollout-inconclusive-latent":        "an abort, a rollback or a new image would be ignored",
	"rollout-invalid-spec":               "its count of 3 is not applied",
	"rollout-paused-abort-not-stale":     "keeps 1 pod, with no traffic",
	"rollout-paused-does-not-scale":      "its count of 4 is not applied, and it keeps 2 pods",
	"rollout-routed-canary":              "canary, revision 2",
	"rollout-status-lags-scale":          "still resizing",
	"rollout-stuck-abort-ignored":        "the abort is ignored",
	"rollout-stuck-dynamic-abort":        "75% of the traffic on the canary. Healing releases the abort. The repair is partial",
	"rollout-stuck-new-image":            "healing releases image example.invalid/app:2 -> example.invalid/app:3",
	"rollout-stuck-paused-abort":         "traffic leaves the canary only once spec.paused is cleared",
	"rollout-workloadref":                "runs the template of deployment/refonsuccess",
}

var gistOfGitOps = map[string]string{
	"argocd-ignore-name-wildcard":    "with a rule in argocd-cm",
	"argocd-ignore-without-respect":  "To prevent that, add RespectIgnoreDifferences=true",
	"argocd-ignored-after-release":   "a change of count in Git is not deployed",
	"argocd-recipe-holds-bounds":     "it keeps the bounds that the intents give HPA api",
	"argocd-replace-lost-own-bounds": "Git's bounds do not come back",
	"argocd-replace-wipes-pin":       "its next sync deletes intent pin",
	"argocd-rule-in-argocd-cm":       "a rule in argocd-cm seems to hide the difference",
	"argocd-selfheal-undid-pin":      "resets the count within minutes",
	"argocd-skip-reconcile":          "annotation skip-reconcile is removed",
	"argocd-ssa-copied-the-pin":      "only repeated this one",
	"flux-fight-between-rounds":      "Warning: WritersFighting",
	"flux-ifnotpresent-live-only":    "ManifestFightsServiceScale",
	"flux-ignore-holds-pin":          "keeps the live count",
	"flux-pin-blocks-kustomization":  "Error: DeployBlocked",
	"flux-pin-will-be-reset":         "resets the count every 10m",
	"flux-removed-replicas":          "took replicas out, which leaves the default of 1",
}

var gistOfEvidence = map[string]string{
	"cloneset-shrunk-keeps-bad-pod":    "so they may be stuck",
	"downscaler-undone-by-argocd":      "Argo CD application shop has put it back to 2",
	"hpa-at-edge-of-tolerance":         "within the 10% tolerance",
	"hpa-grew-during-rollout":          "rollout",
	"hpa-sidecar-dilutes-cpu":          "proxy",
	"hpa-stop-not-held":                "may wake the workload",
	"hpa-value-metric-no-ready-pods":   "ready pod",
	"hpa-with-vpa-on-cpu":              "a higher maximum is no cure",
	"karpenter-keeps-evicting":         "Underutilized",
	"keda-cpu-only-never-zero":         "trigger",
	"keda-fallback-keeps-count":        "fallback of 3",
	"keda-kafka-capped-by-partitions":  "partition",
	"keda-stuck-paused":                "paused",
	"knative-gave-up-at-zero":          "Insufficient cpu",
	"knative-idle-at-zero":             "min-scale go in the template of its Service",
	"kube-green-missed-wake-up":        "its last operation is still the sleep",
	"limitrange-default-below-request": "gives a container without a limit one of 500m cpu",
	"operator-pods-without-workload":   "2 of 3 pods are ready: orders-3-join-x7k2p is unschedulable",
	"pdb-blocks-drain":                 "is on the cordoned node worker-5",
	"rollout-migration-below-minimum":  "not found",
	"rollout-restart-lacks-budget":     "maxUnavailable",
	"statefulset-max-unavailable":      "goes on while fewer pods than its maxUnavailable of 3",
	"statefulset-node-lost":            "makes no replacement until ledger-0 is gone",
	"statefulset-ondelete-not-updated": "0 of 2 pods have the current template",
}

func TestEvidenceCases(t *testing.T) {
	explainCases(t, "../../../testdata/cases/evidence", gistOfEvidence)
}

// alarms returns the severity and the code of each Warning and Error.
func alarms(report inspect.Report) (found []string) {
	for _, finding := range report.Findings {
		if finding.Severity != inspect.SeverityInfo {
			found = append(found, string(finding.Severity)+" "+string(finding.Code))
		}
	}
	return found
}

func TestGitOpsCases(t *testing.T) { explainCases(t, "../../../testdata/cases/gitops", gistOfGitOps) }

func TestDiagnosisCases(t *testing.T) { explainCases(t, "../../../testdata/cases/diagnosis", gist) }

func TestRolloutCases(t *testing.T) {
	explainCases(t, "../../../testdata/cases/rollouts", gistOfRollouts)
}

func explainCases(t *testing.T, cases string, gist map[string]string) {
	dirs, err := os.ReadDir(cases)
	if err != nil || len(dirs) != len(gist) {
		t.Fatalf("%d cases and %d answers: %v", len(dirs), len(gist), err)
	}
	for name, words := range gist {
		t.Run(name, func(t *testing.T) {
			var want struct {
				Target, Answer      string
				Mentions, Forbidden []string
				// Alarm is nil if either answer will do.
				Alarm *bool
			}
			data, err := os.ReadFile(filepath.Join(cases, name, "expected.json"))
			if err != nil || json.Unmarshal(data, &want) != nil {
				t.Fatalf("cannot read the answer: %v", err)
			}
			kind, workload, _ := strings.Cut(want.Target, "/")
			load := func(depth snapshot.Depth) *snapshot.Snapshot {
				s, err := snapshot.LoadFiles(t.Context(), []string{filepath.Join(cases, name, "objects.yaml")}, nil,
					snapshot.Options{Names: []snapshot.Name{{Type: kind, Name: workload}}, Depth: depth})
				if err != nil {
					t.Fatal(err)
				}
				return s
			}
			s := load(snapshot.DepthDetail)
			report := inspect.Explain(s, s.Workloads()[0], inspect.ExplainOptions{})
			if diff := cmp.Diff(alarms(report), alarms(inspect.Workloads(load(snapshot.DepthFindings))[0])); diff != "" {
				t.Errorf("Warnings and Errors (-explain +get):\n%s", diff)
			}
			recent := past.OfFiles(s, time.Hour)
			if found, isDropped := recent.Falls().Drops()[report.Ref()]; isDropped {
				history.AddDrop(&report, found, s.Origin())
			}
			got := render.Style{Now: s.Now()}.Explanation(&render.Explained{Report: report, History: recent.Changes()})
			for _, mention := range append(want.Mentions, words) {
				if !strings.Contains(strings.ToLower(got), strings.ToLower(mention)) {
					t.Errorf("no %q in:\n%s\nThe answer is: %s", mention, got, want.Answer)
				}
			}
			for _, words := range want.Forbidden {
				if strings.Contains(strings.ToLower(got), strings.ToLower(words)) {
					t.Errorf("%q is in:\n%s\nThe answer is: %s", words, got, want.Answer)
				}
			}
			if want.Alarm != nil && report.HasProblem() != *want.Alarm {
				t.Errorf("want an alarm: %t, from:\n%s", *want.Alarm, got)
			}
		})
	}
}
