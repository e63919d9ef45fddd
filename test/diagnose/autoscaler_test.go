package diagnose

import (
	"fmt"
	"strings"
	"testing"

	autoscalingv2 "k8s.io/api/autoscaling/v2"

	"github.com/servicescale/kubectl-servicescale/pkg/inspect"
	"github.com/servicescale/kubectl-servicescale/test/internal/rig"
	"github.com/servicescale/kubectl-servicescale/test/internal/standin"
)

// awaitParty waits until the first party's line and note have all the parts.
func awaitParty(ns *rig.Namespace, parts ...string) inspect.Report {
	return ns.AwaitReport(func(report *inspect.Report) error {
		for _, part := range parts {
			if len(report.Parties) == 0 || !strings.Contains(report.Parties[0].Detail+" "+report.Parties[0].Note, part) {
				return fmt.Errorf("no %q in %+v", part, report.Parties)
			}
		}
		return nil
	})
}

func TestWhyTheRealHPAHoldsItsNumber(t *testing.T) {
	type hpa = autoscalingv2.HorizontalPodAutoscaler
	scaleDown := func(rules autoscalingv2.HPAScalingRules) func(*hpa) {
		return func(h *hpa) { h.Spec.Behavior = &autoscalingv2.HorizontalPodAutoscalerBehavior{ScaleDown: &rules} }
	}
	for name, test := range map[string]struct {
		asks     int64
		edit     func(*hpa)
		says     []string
		findings []inspect.Code
	}{
		"on target":      {4, func(*hpa) {}, []string{"is 300 for a target of 300, within the 10% tolerance"}, nil},
		"at its minimum": {1, func(h *hpa) { h.Spec.MinReplicas = new(int32(4)) }, []string{"held at its minimum", "4 pods × 300 / 1200 = 1"}, nil},
		"at its maximum": {8, func(*hpa) {}, []string{"ask for more", "4 pods × 300 / 150 = 8"}, []inspect.Code{inspect.CodeAutoscalerAtLimit}},
		"stabilizing at its maximum": {
			1, scaleDown(autoscalingv2.HPAScalingRules{StabilizationWindowSeconds: new(int32(3600))}), []string{"stabilization window of 60m"}, nil,
		},
		"a policy": {1, scaleDown(autoscalingv2.HPAScalingRules{
			StabilizationWindowSeconds: new(int32(0)), Policies: []autoscalingv2.HPAScalingPolicy{{Type: "Pods", Value: 1, PeriodSeconds: 1800}},
		}), []string{"limits scaling down to 1 pod every 30m", "3 pods × 400"}, nil},
		"one metric fails": {1, func(h *hpa) {
			missing := h.Spec.Metrics[0].DeepCopy()
			missing.External.Metric.Name = "lag"
			h.Spec.Metrics = append(h.Spec.Metrics, *missing)
		}, []string{"will not scale down while lag fails", standin.MetricName + " is 300"}, []inspect.Code{inspect.CodeAutoscalerMetricsUnavailable}},
	} {
		t.Run(name, func(t *testing.T) {
			ns := cluster.Parallel(t)
			ns.Deploy("web", 4)
			autoscaler := rig.LoadedHPA("web", 1, 4, test.asks)
			test.edit(autoscaler)
			ns.Create(autoscaler)
			report := awaitParty(ns, test.says...)
			rig.WantEqual(t, "findings", rig.Codes(&report), test.findings)
			rig.WantEqual(t, "metrics", len(report.Metrics), len(autoscaler.Spec.Metrics))
		})
	}
}

func TestAFightThatHasAlreadyHappened(t *testing.T) {
	for name, minimum := range map[string]int32{"below the minimum": 3, "back and forth": 1} {
		t.Run(name, func(t *testing.T) {
			ns := cluster.Parallel(t)
			apply := func() {
				ns.ApplyDeployment(new(int32(2)), "--server-side", "--force-conflicts", "--field-manager=acme-deployer")
			}
			apply()
			ns.WaitRollout("web")
			ns.Create(rig.LoadedHPA("web", minimum, 3, 3))
			ns.WaitReady("deployment/web", 3)
			rig.WantEqual(t, "findings before the fight", ns.Explain("web").Findings, []inspect.Finding{})
			// The HPA may undo a count before the Deployment controller has seen it, which leaves no Event.
			rig.Eventually(t, func() error {
				apply()
				ns.WaitReplicas("deployment/web", 3)
				ns.WaitRollout("web")
				// explain would find it sooner, in old versions.
				if report := ns.Reports()[0]; !report.HasProblem() {
					return fmt.Errorf("no fight in %+v", ns.Explain("web").Events)
				}
				return nil
			})
			explained := ns.AwaitFindings(inspect.CodeWritersFighting).Findings[0]
			rig.WantIn(t, explained.Message, "HPA web", "acme-deployer")
			fromEvents := ns.Reports()[0]
			rig.WantEqual(t, "findings from Events", rig.Codes(&fromEvents), []inspect.Code{inspect.CodeWritersFighting})
			rig.WantIn(t, fromEvents.Findings[0].Message, "set to 2", "HPA web put it back to 3", "acme-deployer also writes it", "(inferred)")
			ns.Run("get", "--exit-code").WantExit(1).WantStdout("Warning: WritersFighting")
		})
	}
}
