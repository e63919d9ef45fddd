package plan

import (
	"testing"

	"github.com/servicescale/kubectl-servicescale/internal/model/intent"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

func noneIsTaken(workload.Ref) bool { return false }

func TestWhatAnAdoptionStores(t *testing.T) {
	repoint := AdoptOptions{Autoscaler: true}
	for name, c := range map[string]struct {
		// hpas are the specs of the HPAs, and live is the count.
		hpas []string
		live int32
		opts AdoptOptions
		// want is the intent that is stored, as name=count.
		want      string
		wantError string
	}{
		"no autoscaler":              {live: 4, want: "steady=4"},
		"an HPA stays in charge":     {hpas: []string{"minReplicas: 2"}, live: 4},
		"an HPA is repointed":        {hpas: []string{"minReplicas: 2"}, live: 4, opts: repoint, want: "autoscaler=4"},
		"from below its minimum":     {hpas: []string{"minReplicas: 6"}, live: 4, opts: repoint, want: "autoscaler=6"},
		"there is no HPA to repoint": {live: 4, opts: repoint, want: "autoscaler=4"},
		"repointing would start it":  {hpas: []string{"minReplicas: 2"}, opts: repoint, wantError: "it is stopped"},
		"two HPAs":                   {hpas: []string{"minReplicas: 2", "minReplicas: 3"}, live: 4, wantError: "Keep one"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.serviceScale = nil
			w.target.Annotations = nil
			w.target.Replicas = c.live
			for _, spec := range c.hpas {
				w.addHPA(t, "", toWorkload+", maxReplicas: 9, "+spec)
			}
			adoption, err := Adopt(w.view(), w.target.Ref, nil, noneIsTaken, c.opts)
			checkError(t, err, c.wantError)
			if err != nil {
				return
			}
			got := ""
			for name, in := range adoption.InitialSpec.After.Spec.Intents {
				got += name + "=" + intent.Describe(in)
			}
			if got != c.want {
				t.Errorf("it stores %q, want %q", got, c.want)
			}
			preview := adoption.Preview()
			if resizes := *preview.To != c.live; resizes != adoption.Raises || preview.Outcome != OutcomePlanned {
				t.Errorf("the dry run gives %s to %d, and Raises is %t", preview.Outcome, *preview.To, adoption.Raises)
			}
		})
	}
}

func TestAdoptingAgainStoresNothing(t *testing.T) {
	w := newWorld(t)
	w.want(6)
	adoption, err := Adopt(w.view(), w.target.Ref, w.serviceScale, noneIsTaken, AdoptOptions{})
	checkError(t, err, "")
	if got := adoption.Preview(); adoption.InitialSpec != nil || got.Outcome != OutcomeUnchanged || *got.To != 4 {
		t.Errorf("got %s to %d, and the edit %+v", got.Outcome, *got.To, adoption.InitialSpec)
	}
}

func TestAdoptionTakesConfirmationIfHPAsAreUnread(t *testing.T) {
	w := newWorld(t)
	w.serviceScale = nil
	view := w.view()
	view.MarkFailed(workload.HPAKind, errForbidden)
	_, err := Adopt(view, w.target.Ref, nil, noneIsTaken, AdoptOptions{})
	checkError(t, err, "--yes")
	_, err = Adopt(view, w.target.Ref, nil, noneIsTaken, AdoptOptions{Confirmed: true})
	checkError(t, err, "")
}

func TestATakenNameGetsTheKindAdded(t *testing.T) {
	w := newWorld(t)
	created, err := newServiceScale(w.target, func(ref workload.Ref) bool { return ref.Name == "web" })
	checkError(t, err, "")
	if created.Name != "web-deployment" || created.TargetUID() != w.target.UID {
		t.Errorf("got %s for the uid %q", created.Name, created.TargetUID())
	}
	_, err = newServiceScale(w.target, func(workload.Ref) bool { return true })
	checkError(t, err, "are taken")
}
