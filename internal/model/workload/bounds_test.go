package workload

import (
	"testing"

	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

func TestReadingABoundsRecord(t *testing.T) {
	const valid = `{"own":{"min":2,"max":9},"written":{"min":5,"max":9}}`
	for name, test := range map[string]struct {
		kind             *Kind
		scaledObject     string
		annotation       string
		hasRecord, fails bool
	}{
		"no annotation":             {kind: HPAKind},
		"on an HPA":                 {kind: HPAKind, annotation: valid, hasRecord: true},
		"on a ScaledObject":         {kind: ScaledObjectKind, scaledObject: "web", annotation: valid, hasRecord: true},
		"copied to KEDA's HPA":      {kind: HPAKind, scaledObject: "web", annotation: valid},
		"with an unknown field":     {kind: HPAKind, annotation: `{"own":{"max":9},"later":1}`, fails: true},
		"a negative minimum":        {kind: HPAKind, annotation: `{"own":{"min":-1,"max":9}}`, fails: true},
		"an HPA needs a maximum":    {kind: HPAKind, annotation: `{"own":{}}`, fails: true},
		"a ScaledObject needs none": {kind: ScaledObjectKind, annotation: `{"own":{},"written":{}}`, hasRecord: true},
	} {
		t.Run(name, func(t *testing.T) {
			autoscaler := &Autoscaler{Meta: Meta{Ref: test.kind.Ref("shop", "web")}, ScaledObject: test.scaledObject}
			autoscaler.Annotations = map[string]string{v1alpha1.BoundsAnnotation: test.annotation}
			record, err := autoscaler.Record()
			if (record != nil) != test.hasRecord || (err != nil) != test.fails {
				t.Fatalf("got the record %v and the error %v", record, err)
			}
			if record != nil {
				wantEqual(t, record.String(), test.annotation)
			}
		})
	}
}
