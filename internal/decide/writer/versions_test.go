package writer

import (
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

func TestAGapLeavesAWriterAtBestInferred(t *testing.T) {
	for basis, want := range map[Basis]Basis{Recorded: Inferred, Inferred: Inferred, Unknown: Unknown} {
		if got := AcrossGap(Writer{Basis: basis}); got.Basis != want {
			t.Errorf("%s: got %s, want %s", basis, got.Basis, want)
		}
	}
	if got := AcrossGap(recordedAt(now)); got.Manager != "" || got.Name != "ci" {
		t.Errorf("want the name and no manager in %+v", got)
	}
}

func TestACreatorNeedNotHaveGivenACount(t *testing.T) {
	first := web(1)
	first.OtherManagers = []workload.FieldOwner{{Manager: "deploy-bot"}}
	if got := OfCreation(view(), first); got.Basis != Recorded || got.Manager != "deploy-bot" {
		t.Errorf("got %+v", got)
	}
}

func TestOfIntent(t *testing.T) {
	ref := workload.ServiceScaleKind.Ref(metav1.NamespaceDefault, "web")
	writtenBy := func(name string, at time.Time) *workload.ServiceScale {
		return &workload.ServiceScale{Meta: workload.Meta{Ref: ref}, Writers: map[string]workload.FieldOwner{name: {Manager: "ci", Time: at}}}
	}
	autoscaler := hpa("web", 3)
	autoscaler.Target = ref
	old := now.Add(-time.Hour)
	for name, test := range map[string]struct {
		before, after *workload.ServiceScale
		intent, want  string
	}{
		"a new ServiceScale":         {nil, writtenBy("oncall", old), "oncall", "ci"},
		"an entry that moved":        {writtenBy("oncall", old), writtenBy("oncall", now), "oncall", "ci"},
		"a repeat within a second":   {writtenBy("oncall", now), writtenBy("oncall", now), "oncall", "ci"},
		"an entry that stood still":  {writtenBy("oncall", old), writtenBy("oncall", old), "oncall", unknownName},
		"no entry":                   {nil, writtenBy("other", now), "oncall", unknownName},
		"the autoscaler's, by scale": {writtenBy("autoscaler", now), writtenBy("autoscaler", now), "autoscaler", "probably HPA web"},
		"the autoscaler's, by hand":  {writtenBy("autoscaler", old), writtenBy("autoscaler", now), "autoscaler", "ci"},
	} {
		if got := OfIntent(view(autoscaler), test.before, test.after, test.intent).Label(); got != test.want {
			t.Errorf("%s: got %s, want %s", name, got, test.want)
		}
	}
}

func TestWritersWithoutARecordAreOnePartyToAFight(t *testing.T) {
	if NameInFight(anonymous) != NameInFight(inferredHPA) || NameInFight(recordedAt(now)) != "ci" {
		t.Errorf("got %q, %q and %q", NameInFight(anonymous), NameInFight(inferredHPA), NameInFight(recordedAt(now)))
	}
}
