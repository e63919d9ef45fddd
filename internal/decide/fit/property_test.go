package fit

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

var appNames = []string{"web", "cart", "feed"}

// drawCluster returns a few nodes, and a Deployment for each of appNames.
func drawCluster(t *rapid.T) parts {
	var cluster parts
	var nodeNames []string
	for i := range rapid.IntRange(1, 5).Draw(t, "nodes") {
		name := fmt.Sprint(rapid.SampledFrom([]string{"a", "b"}).Draw(t, "zone"), i)
		nodeNames = append(nodeNames, name)
		cluster = append(cluster, node{name: name, cpu: rapid.IntRange(1, 8).Draw(t, "cpu")})
	}
	for _, name := range appNames {
		rules := []string{"", spreadOver(zoneLabel, name, ""), spreadOver(hostLabel, "web", ""), apartFrom(hostLabel, name, ""), apartFrom(zoneLabel, "feed", "")}
		spec := members(
			cpu(fmt.Sprint(rapid.IntRange(1, 3).Draw(t, "request"))),
			fmt.Sprint("priority: ", rapid.IntRange(0, 2).Draw(t, "priority")),
			rapid.SampledFrom(rules).Draw(t, "rule"),
		)
		on := rapid.SliceOfN(rapid.SampledFrom(nodeNames), 0, 3).Draw(t, "pods")
		cluster = append(cluster, app{name: name, spec: spec, on: strings.Join(on, " ")})
	}
	if rapid.Bool().Draw(t, "Karpenter") {
		cluster = append(cluster, nodePool{limits: "cpu: 8"})
	}
	return cluster
}

func TestAnAnswerIsRepeatableAndAgreesWithItself(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		w := liveWorld(t, drawCluster(t)...)
		var steps []step
		for _, name := range appNames {
			steps = append(steps, step{name: name, to: rapid.Int32Range(0, 10).Draw(t, "to"), tier: rapid.IntRange(0, 1).Draw(t, "tier")})
		}
		question := w.question(t, rapid.SampledFrom([]string{"", zoneB}).Draw(t, "without"), steps...)
		answer := Forecast(w.inv, w.cluster, question)
		if again := Forecast(w.inv, w.cluster, question); !reflect.DeepEqual(answer, again) {
			t.Fatalf("got %+v, and then %+v", answer, again)
		}
		for ref, fit := range answer.Workloads {
			isInRange := fit.Fits >= 0 && fit.Fits <= fit.Replicas
			if !isInRange || fit.Verdict.IsShort() != (fit.Fits < fit.Replicas) {
				t.Fatalf("%s: %+v", ref, fit)
			}
			if worse(answer.Verdict, fit.Verdict) != answer.Verdict {
				t.Fatalf("the cluster is %s, and %s is %s", answer.Verdict, ref, fit.Verdict)
			}
		}
	})
}

func TestSharesAddUpWithinTheLimits(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		clusters := rapid.IntRange(1, 3).Draw(t, "clusters")
		var orphans []Orphans
		for _, name := range appNames {
			o := orphansOf(name, rapid.Int32Range(0, 20).Draw(t, "pods"), rapid.IntRange(0, 1).Draw(t, "tier"))
			o.Limits = rapid.SliceOfN(rapid.Int32Range(0, 25), clusters, clusters).Draw(t, "limits")
			orphans = append(orphans, o)
		}
		var survivors []Survivor
		for range clusters {
			survivors = append(survivors, survivorOf(t, drawCluster(t), orphans))
		}

		shares := Divide(survivors, orphans)
		if again := Divide(survivors, orphans); !reflect.DeepEqual(shares, again) {
			t.Fatalf("got %v, and then %v", shares, again)
		}
		for i, o := range orphans {
			var given, allowed int32
			for k, limit := range o.Limits {
				if shares[i][k] < 0 || shares[i][k] > limit {
					t.Fatalf("the shares %v break the limits %v", shares[i], o.Limits)
				}
				given += shares[i][k]
				allowed += limit
			}
			if given != min(o.Pods, allowed) {
				t.Fatalf("%d pods within %v were divided into %v", o.Pods, o.Limits, shares[i])
			}
		}
	})
}
