package live

import (
	"slices"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/source/details"
)

func TestAPollThatPartlyFailsKeepsOnlyWhatItCouldNotRead(t *testing.T) {
	inv := inventory.New(inventory.Origin{}, time.Time{})
	last := polled{}
	app := func(name string) map[string]string { return map[string]string{"app": name[:1]} }
	for _, name := range []string{"a", "b"} {
		inv.Put(&workload.Workload{Meta: workload.Meta{Ref: workload.Deployment.Ref("shop", name)}, PodSelector: &metav1.LabelSelector{MatchLabels: app(name)}})
	}
	pod := func(name string) workload.Ref { return workload.PodKind.Ref("shop", name) }
	read := func(pods ...string) *inventory.Inventory {
		part := inv.Subset(inv.Refs(workload.Deployment.Matches)...)
		for _, name := range pods {
			part.Put(&workload.Pod{Meta: workload.Meta{Ref: pod(name), Labels: app(name)}})
		}
		return part
	}
	last.replace(inv, read("a-old", "b-old", "c-old"), details.Pods)
	partial := read("a-new")
	partial.MarkUnread(workload.PodKind, "timed out")
	last.replace(inv, partial, details.Pods)
	want := []workload.Ref{pod("a-new"), pod("b-old")}
	if got := inv.Refs(workload.PodKind.Matches); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestAPollTakesOtherContentsUnderTheSameResourceVersion(t *testing.T) {
	inv := inventory.New(inventory.Origin{}, time.Time{})
	last := polled{}
	ref := workload.PodKind.Ref("shop", "web-0")
	for _, app := range []string{"lost", "restored"} {
		read := inv.Subset()
		read.Put(&workload.Pod{Meta: workload.Meta{Ref: ref, ResourceVersion: "7", Labels: map[string]string{"app": app}}})
		last.replace(inv, read, details.Pods)
		if got := inv.Get(ref).Metadata().Labels["app"]; got != app {
			t.Errorf("the pod is labelled %s, want %s", got, app)
		}
	}
}
