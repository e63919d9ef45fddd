package cli

import (
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// manifestWithIntent returns a ServiceScale for a Deployment, with one floor.
func manifestWithIntent(namespace, name, target, intentName string) *v1alpha1.ServiceScale {
	manifest := &v1alpha1.ServiceScale{}
	manifest.Namespace = namespace
	manifest.Name = name
	manifest.Spec.TargetRef = v1alpha1.TargetRef{APIVersion: "apps/v1", Kind: "Deployment", Name: target}
	manifest.Spec.Intents = map[string]v1alpha1.Intent{intentName: {AtLeast: new(int32(2))}}
	return manifest
}

func TestASecondManifest(t *testing.T) {
	for name, tc := range map[string]struct {
		second *v1alpha1.ServiceScale
		// wantIntents has the intents of each manifest afterwards, and is nil if the second is refused.
		wantIntents [][]string
	}{
		"of the same ServiceScale is merged": {manifestWithIntent("shop", "web", "web", "b"), [][]string{{"a", "b"}}},
		"of another workload is added":       {manifestWithIntent("shop", "db", "db", "b"), [][]string{{"a"}, {"b"}}},
		"in another namespace is added":      {manifestWithIntent("bank", "web", "web", "b"), [][]string{{"a"}, {"b"}}},
		"with another target is refused":     {manifestWithIntent("shop", "web", "db", "b"), nil},
		"for the same target is refused":     {manifestWithIntent("shop", "other", "web", "b"), nil},
	} {
		t.Run(name, func(t *testing.T) {
			first := manifestWithIntent("shop", "web", "web", "a")
			manifests, err := addManifest([]*v1alpha1.ServiceScale{first}, tc.second)
			if wantsRefusal := tc.wantIntents == nil; wantsRefusal != (err != nil) {
				t.Fatalf("got error %v, want refused: %t", err, wantsRefusal)
			}
			var got [][]string
			for _, manifest := range manifests {
				got = append(got, slices.Sorted(maps.Keys(manifest.Spec.Intents)))
			}
			if diff := cmp.Diff(tc.wantIntents, got); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestOnlyAnExpiryToComeNeedsAController(t *testing.T) {
	now := time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	for name, tc := range map[string]struct {
		expiresAt *metav1.Time
		want      bool
	}{
		"no expiry":   {},
		"an hour ago": {expiresAt: &metav1.Time{Time: now.Add(-time.Hour)}},
		"in an hour":  {expiresAt: &metav1.Time{Time: now.Add(time.Hour)}, want: true},
	} {
		t.Run(name, func(t *testing.T) {
			manifest := manifestWithIntent("shop", "web", "web", "a")
			manifest.Spec.Intents["b"] = v1alpha1.Intent{AtLeast: new(int32(3)), ExpiresAt: tc.expiresAt}
			if got := hasFutureExpiry([]*v1alpha1.ServiceScale{manifest}, now); got != tc.want {
				t.Errorf("got %t, want %t", got, tc.want)
			}
		})
	}
}
