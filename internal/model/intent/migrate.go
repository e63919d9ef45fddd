package intent

import (
	"fmt"
	"strings"

	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// Migrate fills in the fields of intents that were stored before those fields existed,
// when the same facts stood only in the reason. Nothing else reads a reason.
func Migrate(intents map[string]v1alpha1.Intent) {
	for name, in := range intents {
		switch {
		case name == v1alpha1.IntentSteady:
			intents[name] = migrateSteady(in)
		case strings.HasPrefix(name, FailoverPrefix):
			intents[name] = migrateFailoverLimit(in)
		}
	}
}

func migrateSteady(in v1alpha1.Intent) v1alpha1.Intent {
	if in.RecordedReplicas != nil || in.Replicas == nil {
		return in
	}
	if recorded := Recorded(*in.Replicas); in.Reason == recorded.Reason {
		in.RecordedReplicas = recorded.RecordedReplicas
	}
	return in
}

// migrateFailoverLimit also takes the other failovers out of a number that was stored
// as the product of all. Resolve multiplies them again for as long as they last.
func migrateFailoverLimit(in v1alpha1.Intent) v1alpha1.Intent {
	const combined = ", combined with other failovers"
	isLimit := in.AtLeast != nil || in.AtMost != nil
	if in.Failover != nil || !isLimit {
		return in
	}
	var percent, base int32
	_, err := fmt.Sscanf(in.Reason, limitReason, &percent, &base)
	if err != nil || percent < 0 || base < 0 {
		return in
	}
	own := FailoverLimit(percent, base)
	migrated := in
	migrated.Failover = own.Failover
	if rest, wasCombined := strings.CutPrefix(in.Reason, own.Reason+combined); wasCombined {
		migrated.AtLeast = own.AtLeast
		migrated.AtMost = own.AtMost
		migrated.Reason = own.Reason + rest
	}
	if !IsFailoverLimit(migrated) {
		return in
	}
	return migrated
}
