package policy

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"testing"

	"github.com/servicescale/kubectl-servicescale/internal/decide/hold"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/test/internal/rig"
)

// The numbers are few, so that they often coincide.
const largest = 6

// trials is how many objects each comparison makes, and deploys how often it deploys each.
const trials, deploys = 30, 5

func TestPackageHoldPredictsCounts(t *testing.T) {
	ns := begin(t)
	random := rand.New(rand.NewPCG(1, 2))
	count := func() size { return size(strconv.Itoa(random.IntN(largest))) }
	tools := []struct {
		deploy   tool
		isStated bool
	}{{kubectlApply, true}, {flux, true}, {helm3, false}, {kubectlReplace, false}}
	for range trials {
		o := held(t, ns, deployment, count(), randomLimits(random), count())
		for range deploys {
			live := summary[*workload.Workload](o)
			by := tools[random.IntN(len(tools))]
			request := hold.Request{Replicas: random.Int32N(largest), IsStated: by.isStated}
			by.deploy(o, size(fmt.Sprint(request.Replicas)))
			what := fmt.Sprintf("%+v on %d with %v", request, live.Replicas, live.Labels)
			rig.WantEqual(t, what, hold.Count(live, live.Hold(), request), summary[*workload.Workload](o).Replicas)
		}
	}
}

func TestPackageHoldPredictsBounds(t *testing.T) {
	ns := begin(t)
	random := rand.New(rand.NewPCG(3, 4))
	for trial := range trials {
		k := []kind{hpaV2, scaledObject}[trial%2]
		o := held(t, ns, k, sizeOf(k, randomBounds(random, k)), randomLimits(random), sizeOf(k, randomBounds(random, k)))
		for range deploys {
			live := summary[*workload.Autoscaler](o)
			requested := randomBounds(random, k)
			if keepsLiveMinimum := random.IntN(3) == 0; keepsLiveMinimum {
				requested.Min = live.Bounds.Min
			}
			helm3(o, sizeOf(k, requested))
			what := fmt.Sprintf("%s on %s with %v", sizeOf(k, requested), sizeOf(k, live.Bounds), live.Labels)
			rig.WantEqual(t, what, hold.Bounds(live, live.Hold(), requested), summary[*workload.Autoscaler](o).Bounds)
		}
	}
}

func randomLimits(random *rand.Rand) limits {
	low := random.IntN(largest)
	return []limits{pin(low), floor(low), floor(low), between(0, low), between(low, low+2), stop, autoscaled}[random.IntN(7)]
}

// randomBounds returns valid bounds. Those of a ScaledObject may be left out.
func randomBounds(random *rand.Rand, k kind) workload.Bounds {
	minimum := 1 + random.Int32N(largest)
	bounds := workload.Bounds{Min: &minimum, Max: new(minimum + random.Int32N(3))}
	if k.Kind != workload.ScaledObjectKind {
		return bounds
	}
	switch random.IntN(5) {
	case 0:
		bounds.Min = nil
	case 1:
		bounds.Max = nil
	case 2:
		bounds.Idle = new(int32)
	}
	return bounds
}

func sizeOf(k kind, bounds workload.Bounds) size {
	values := map[string]string{}
	for i, bound := range []*int32{bounds.Min, bounds.Max, bounds.Idle} {
		if bound != nil {
			values[k.fields[i]] = fmt.Sprint(*bound)
		}
	}
	return k.sizeFrom(func(field string) string { return values[field] })
}

// summary returns the stored object as the plugin reads it.
func summary[T workload.Object](o *object) T {
	o.t.Helper()
	decoded, err := workload.Decode(workload.Encoded{APIVersion: o.APIVersion(o.version), Kind: o.Name, Data: o.encode(o.stored)})
	rig.Check(o.t, err)
	return decoded.(T)
}
