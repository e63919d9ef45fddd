package v1alpha1_test

import (
	"encoding/json"
	"fmt"

	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

func Example() {
	spec := v1alpha1.ServiceScaleSpec{
		TargetRef: v1alpha1.TargetRef{APIVersion: "apps/v1", Kind: "Deployment", Name: "checkout"},
		Intents: map[string]v1alpha1.Intent{
			v1alpha1.IntentSteady: {Replicas: new(int32(10))},
			"failover":            {Percent: new(int32(200)), Reason: "west is down"},
		},
	}
	data, err := json.Marshal(spec.Intents)
	if err != nil {
		panic(err)
	}
	fmt.Println(string(data))
	// Output: {"failover":{"percent":200,"reason":"west is down"},"steady":{"replicas":10}}
}
