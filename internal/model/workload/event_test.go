package workload

import "testing"

func TestTheScalingInAnEvent(t *testing.T) {
	upFrom2 := &Scaling{ReplicaSet: "web-1", From: new(int32(2)), To: 5}
	for name, test := range map[string]struct {
		reason, message string
		want            *Scaling
	}{
		"an HPA's":                 {RescaleReason, "New size: 5; reason: cpu", &Scaling{To: 5}},
		"the earlier size first":   {ScalingReason, "Scaled up replica set web-1 from 2 to 5", upFrom2},
		"the earlier size last":    {ScalingReason, "Scaled up replica set web-1 to 5 from 2", upFrom2},
		"no earlier size":          {ScalingReason, "Scaled down replica set web-1 to 5", &Scaling{ReplicaSet: "web-1", To: 5, IsDown: true}},
		"a Rollout's":              {ScalingReason, "Scaled up ReplicaSet web-1 (revision 3) from 2 to 5", upFrom2},
		"another reason":           {"Note", "New size: 5; reason: cpu", nil},
		"another message":          {ScalingReason, "New size: 5; reason: cpu", nil},
		"a size that is too large": {RescaleReason, "New size: 3000000000; reason: cpu", nil},
	} {
		t.Run(name, func(t *testing.T) {
			got, ok := (&Event{Reason: test.reason, Message: test.message}).Scaling()
			wantEqual(t, ok, test.want != nil)
			if ok {
				got.Event = nil
				wantEqual(t, &got, test.want)
			}
		})
	}
}
