package drop_test

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/servicescale/kubectl-servicescale/internal/decide/drop"
	"github.com/servicescale/kubectl-servicescale/internal/decide/writer"
	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

var (
	now = time.Date(2026, 12, 25, 12, 0, 0, 0, time.UTC)

	person   = recorded("kubectl", "kubectl scale")
	helm     = recorded("helm", "Helm release shop")
	apply    = recorded("kubectl-client-side-apply", "kubectl apply")
	hpa      = recorded(workload.HPAManager, "HPA web")
	byIntent = recorded(v1alpha1.FieldManager, "its ServiceScale")
	nobody   = writer.Writer{Basis: writer.Unknown}

	webRef = workload.Deployment.Ref("shop", "web")
)

func recorded(manager, name string) writer.Writer {
	return writer.Writer{Manager: manager, Basis: writer.Recorded, Name: name}
}

// write sets a count some minutes ago.
type write struct {
	minutesAgo int
	to         int32
	by         writer.Writer
}

// stage is a workload that creator made with 20 replicas, and what is around it.
type stage struct {
	creator writer.Writer
	writes  []write
	edit    func(*workload.Workload)
	around  []workload.Object
}

func (s stage) find() (drop.Drop, bool) {
	w := &workload.Workload{Replicas: 20}
	w.Ref = webRef
	var series drop.Series
	previous := s.creator
	for _, next := range s.writes {
		at := now.Add(-time.Duration(next.minutesAgo) * time.Minute)
		series = series.With(drop.Change{Time: at, From: w.Replicas, To: next.to, By: next.by, Replaced: new(previous)})
		w.Replicas = next.to
		previous = next.by
	}
	if s.edit != nil {
		s.edit(w)
	}
	inv := inventory.New(inventory.Origin{Live: true}, now)
	inv.Put(w)
	inv.Put(s.around...)
	return drop.Find(inv, w, series, now)
}

func describe(found drop.Drop, isDropped bool) string {
	if !isDropped {
		return ""
	}
	words := fmt.Sprintf("%d to %d by %s", found.From, found.To, found.By.Describe())
	switch {
	case found.Reset == nil:
		return words
	case found.Reset.Cleared:
		return words + ", cleared"
	}
	return words + ", over " + found.Reset.Overwritten.Describe()
}

func autoscaler(kind *workload.Kind, minimum int32, scaledAgo time.Duration) []workload.Object {
	a := &workload.Autoscaler{Target: webRef, Min: minimum, Max: 30, LastScale: now.Add(-scaledAgo)}
	a.Ref = workload.Ref{Group: kind.Group, Kind: kind.Name, Namespace: "shop", Name: "web"}
	if kind == workload.ScaledObjectKind {
		a.ScaledObject = "web"
	}
	return []workload.Object{a}
}

// kedaWithHPAOfAge returns an old ScaledObject that never idles, and the HPA that KEDA made for it.
func kedaWithHPAOfAge(age time.Duration) []workload.Object {
	made := &workload.Autoscaler{Target: webRef, Min: 2, Max: 30, ScaledObject: "web"}
	made.Ref = workload.HPAKind.Ref("shop", "keda-hpa-web")
	made.Created = now.Add(-age)
	return append(autoscaler(workload.ScaledObjectKind, 2, time.Hour), made)
}

func serviceScale(name string, in v1alpha1.Intent) []workload.Object {
	s := &workload.ServiceScale{}
	s.Ref = workload.ServiceScaleKind.Ref("shop", "web")
	s.Spec.TargetRef = v1alpha1.TargetRef{APIVersion: "apps/v1", Kind: "Deployment", Name: "web"}
	s.Spec.Intents = map[string]v1alpha1.Intent{"steady": {Replicas: new(int32(3)), RecordedReplicas: new(int32(3))}, name: in}
	return []workload.Object{s}
}

func floor(count int32) []workload.Object {
	return serviceScale("floor", v1alpha1.Intent{AtLeast: &count})
}

func TestFind(t *testing.T) {
	owned := func(w *workload.Workload) {
		w.Controller = &workload.Owner{Ref: workload.Ref{Group: "serving.knative.dev", Kind: "Revision", Name: "web"}}
	}
	asleep := func(w *workload.Workload) { w.Annotations = map[string]string{"downscaler/original-replicas": "20"} }
	primary := &workload.Workload{}
	primary.Ref = workload.Deployment.Ref("shop", "web-primary")
	primary.Controller = &workload.Owner{Ref: workload.Ref{Group: "flagger.app", Kind: "Canary", Name: "web"}}
	rollout := &workload.Workload{TemplateFrom: "web"}
	rollout.Ref = workload.Rollout.Ref("shop", "web")
	toThree := []write{{5, 3, person}}
	toZero := []write{{5, 0, nobody}}
	const byPerson = "20 to 3 by kubectl scale"

	for name, test := range map[string]struct {
		stage
		want string
	}{
		"just half":        {stage{writes: []write{{5, 10, person}}}, "20 to 10 by kubectl scale"},
		"less than half":   {stage{writes: []write{{5, 11, person}}}, ""},
		"to 0":             {stage{writes: toZero}, "20 to 0 by an unknown writer"},
		"in steps":         {stage{writes: []write{{50, 15, person}, {20, 12, person}, {5, 9, person}}}, "20 to 9 by kubectl scale"},
		"in slow steps":    {stage{writes: []write{{61, 15, person}, {5, 9, person}}}, ""},
		"an hour ago":      {stage{writes: []write{{60, 3, person}}}, ""},
		"recovered":        {stage{writes: []write{{5, 3, person}, {4, 11, person}}}, ""},
		"recovering":       {stage{writes: []write{{5, 3, person}, {4, 6, hpa}}}, byPerson},
		"recovered unseen": {stage{writes: toThree, edit: func(w *workload.Workload) { w.Replicas = 20 }}, ""},

		"a deploy of its own count": {stage{creator: helm, writes: []write{{5, 3, helm}}}, "20 to 3 by Helm release shop"},
		"a deploy over a person":    {stage{creator: person, writes: []write{{5, 3, helm}}}, "20 to 3 by Helm release shop, over kubectl scale"},
		"a deploy over an HPA":      {stage{creator: hpa, writes: []write{{5, 3, apply}}}, "20 to 3 by kubectl apply, over HPA web"},
		"a reset, and then a person": {
			stage{creator: hpa, writes: []write{{5, 4, helm}, {4, 3, person}}}, byPerson + ", over HPA web",
		},
		"a deploy cuts the maximum": {
			stage{writes: []write{{5, 1, writer.Writer{Manager: "helm", Basis: writer.Recorded, Name: "Helm", Through: "HPA web"}}}},
			"20 to 1 by Helm, through HPA web, over an unknown writer",
		},
		"a cleared field": {
			stage{creator: apply, writes: []write{{5, 1, apply}}, edit: func(w *workload.Workload) { w.HasLastApplied = true }},
			"20 to 1 by kubectl apply, cleared",
		},

		"an intent": {stage{writes: []write{{5, 3, byIntent}}}, ""},
		"an intent has pinned it": {
			stage{writes: []write{{5, 3, person}, {4, 5, byIntent}}, around: serviceScale("pin", v1alpha1.Intent{Replicas: new(int32(5))})}, "",
		},
		"an intent has lowered it further": {stage{writes: []write{{5, 9, person}, {4, 3, byIntent}}}, ""},
		"a floor has lifted it out":        {stage{writes: []write{{5, 3, person}, {4, 11, byIntent}}, around: floor(11)}, ""},
		"a floor has lifted it a little":   {stage{writes: []write{{5, 3, person}, {4, 4, byIntent}}, around: floor(4)}, byPerson},
		"a floor has come and gone":        {stage{writes: []write{{5, 3, person}, {4, 4, byIntent}, {3, 3, byIntent}}}, byPerson},
		"a floor has stopped the fall":     {stage{writes: toThree, around: floor(3)}, byPerson},
		"an intent asks for that count":    {stage{writes: toThree, around: serviceScale("cap", v1alpha1.Intent{AtMost: new(int32(3))})}, ""},
		"an intent does not bear on it":    {stage{writes: toThree, around: floor(2)}, byPerson},

		"an HPA": {stage{writes: []write{{5, 3, hpa}}}, ""},
		"GKE's HPA in an audit log": {
			stage{writes: []write{{5, 3, writer.OfRequest(writer.Request{User: "system:vpa-recommender", UserAgent: "vpa-recommender/v0.0.0"})}}}, "",
		},
		"KEDA, which was paused":       {stage{writes: []write{{5, 0, nobody}, {1, 2, nobody}}, around: kedaWithHPAOfAge(time.Minute)}, ""},
		"not KEDA, which kept its HPA": {stage{writes: toZero, around: kedaWithHPAOfAge(time.Hour)}, "20 to 0 by an unknown writer"},
		"mostly an HPA":                {stage{writes: []write{{9, 18, person}, {7, 4, hpa}, {5, 3, person}}}, ""},
		"an HPA, after it recovered":   {stage{writes: []write{{9, 3, person}, {7, 12, hpa}, {5, 3, hpa}}}, ""},
		"an HPA that leaves no record": {stage{writes: []write{{5, 3, nobody}}, around: autoscaler(workload.HPAKind, 2, 5*time.Minute)}, ""},
		"not the HPA, which was idle": {
			stage{writes: []write{{5, 3, nobody}}, around: autoscaler(workload.HPAKind, 2, time.Hour)}, "20 to 3 by an unknown writer",
		},
		"below an HPA's minimum":     {stage{writes: toZero, around: autoscaler(workload.HPAKind, 2, 0)}, "20 to 0 by an unknown writer"},
		"an HPA with a minimum of 0": {stage{writes: toZero, around: autoscaler(workload.HPAKind, 0, 5*time.Minute)}, ""},
		"KEDA, which woke it since": {
			stage{writes: []write{{5, 0, nobody}, {1, 1, nobody}}, around: autoscaler(workload.ScaledObjectKind, 0, time.Hour)}, "",
		},

		"a downscaler":                   {stage{writes: toZero, edit: asleep}, ""},
		"a downscaler that has woken it": {stage{writes: []write{{5, 0, writer.Writer{Basis: writer.Inferred, Name: "a downscaler"}}}}, ""},
		"Git retires a workloadRef":      {stage{creator: person, writes: []write{{5, 0, apply}}, around: []workload.Object{rollout}}, ""},
		"Git retires Flagger's target":   {stage{creator: person, writes: []write{{5, 0, apply}}, around: []workload.Object{primary}}, ""},
		"kube-green":                     {stage{writes: []write{{5, 0, recorded("kube-green", "kube-green")}}}, ""},
		"Flagger":                        {stage{writes: toZero, around: []workload.Object{primary}}, ""},
		"a workloadRef":                  {stage{writes: toZero, around: []workload.Object{rollout}}, ""},
		"its owner":                      {stage{writes: []write{{5, 0, recorded("autoscaler", "autoscaler")}}, edit: owned}, ""},
		"a person, for all that":         {stage{writes: toThree, edit: owned}, byPerson},
	} {
		if got := describe(test.find()); got != test.want {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}

// With one person as the only writer, there is a drop just if the count is half of what it was at some time in the last hour.
func TestAPersonsDropIsFromTheHighestCountOfTheHour(t *testing.T) {
	random := rand.New(rand.NewPCG(24, 1))
	for range 2000 {
		var s stage
		count := int32(20)
		var highest int32
		for minutesAgo := 90; minutesAgo > 0; minutesAgo -= 1 + random.IntN(30) {
			if minutesAgo < 60 {
				highest = max(highest, count)
			}
			count = max(0, count+random.Int32N(15)-8)
			s.writes = append(s.writes, write{minutesAgo, count, person})
		}
		found, isDropped := s.find()
		want := highest > 0 && 2*count <= highest
		if isDropped != want || isDropped && found.From != highest {
			t.Fatalf("%v gives %q; the highest count was %d", s.writes, describe(found, isDropped), highest)
		}
	}
}

func TestHigherCountIn(t *testing.T) {
	event := func(reason, message string, count int32) *workload.Event {
		return &workload.Event{Reason: reason, Message: message, Count: count, Time: now}
	}
	scaling := func(message string) *workload.Event { return event(workload.ScalingReason, message, 1) }
	created := func(pods int32) *workload.Event { return event(workload.CreatedPodReason, "", pods) }
	deleted := func(pods int32) *workload.Event { return event(workload.DeletedPodReason, "", pods) }
	ordinal := func(n int) *workload.Event {
		return event(workload.DeletedPodReason, fmt.Sprintf("delete Pod db-7-%d in StatefulSet db-7 successful", n), 1)
	}
	type events = []*workload.Event
	for name, test := range map[string]struct {
		kind   *workload.Kind
		events events
		want   int32
	}{
		"a resize in a rollout":   {workload.Deployment, events{scaling("Scaled down replica set web-1 from 20 to 3")}, 20},
		"a Recreate":              {workload.Deployment, events{scaling("Scaled down replica set web-1 from 3 to 0")}, 0},
		"a canary of fixed size":  {workload.Rollout, events{scaling("Scaled down ReplicaSet web-1 (revision 2) from 9 to 0")}, 0},
		"a StatefulSet shrinks":   {workload.StatefulSet, events{ordinal(11), ordinal(10)}, 12},
		"a StatefulSet's update":  {workload.StatefulSet, events{ordinal(2), ordinal(1)}, 0},
		"a ReplicaSet shrinks":    {workload.ReplicaSet, events{created(9), deleted(1), deleted(8)}, 12},
		"a ReplicaSet grew again": {workload.ReplicaSet, events{deleted(8), created(2)}, 0},
		"a CloneSet shrinks":      {workload.CloneSet, events{deleted(9)}, 12},
		"a CloneSet's surge":      {workload.CloneSet, events{created(3), deleted(3)}, 0},
	} {
		w := &workload.Workload{Replicas: 3}
		w.Ref = test.kind.Ref("shop", "web")
		switch test.kind {
		case workload.StatefulSet:
			w.Ordinals = &workload.Ordinals{}
		case workload.CloneSet:
			w.CloneSet = &workload.CloneSetState{}
		}
		if got, _ := drop.HigherCountIn(w, test.events); got != test.want {
			t.Errorf("%s: got %d, want %d", name, got, test.want)
		}
	}
}
