package plan

import (
	"testing"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

const (
	recordedAt2 = "steady: {replicas: 2, recordedReplicas: 2}"
	expired     = "expiresAt: '2029-06-01T00:00:00Z'"
)

// repaired is a world in which the named intent has taken the workload back from 2 to 12.
func repaired(t *testing.T, name, in string) *world {
	t.Helper()
	w := newWorld(t)
	w.setIntents(t, recordedAt2+", "+name+": {"+in+"}")
	w.write()
	w.report()
	repair := workload.Repair{Intent: name, From: 12, To: 2, By: "kubectl scale", UndoesManifest: name == "undo"}
	w.serviceScale.Annotations[v1alpha1.RepairAnnotation] = repair.String()
	return w
}

func TestSetNotesARepair(t *testing.T) {
	for name, c := range map[string]struct {
		intent, asks string
		isRepair     bool
	}{
		"the size from before":    {"pin", "replicas: 12, priority: 1000", true},
		"more than half of it":    {"oncall", "atLeast: 7", true},
		"no more than half of it": {"oncall", "atLeast: 6", false},
		"a stated steady":         {"steady", "replicas: 12", false},
		"any undo":                {"undo", "atLeast: 5", true},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.opts.Repairs = &workload.Repair{From: 12, To: 4}
			edit, err := Set(w.view(), w.serviceScale, c.intent, parseIntent(t, c.asks), w.opts)
			checkError(t, err, "")
			if repair := edit.After.Repair(); (repair != nil) != c.isRepair {
				t.Errorf("got the repair %v, want one: %v", repair, c.isRepair)
			}
		})
	}
}

func TestShrinkThatRepeatsADropIsWithheld(t *testing.T) {
	for name, c := range map[string]struct {
		intents string
		want    string
	}{
		"the intent is removed":            {recordedAt2, ReasonOverwrite},
		"it has expired":                   {recordedAt2 + ", pin: {replicas: 12, priority: 1000, " + expired + "}", ReasonOverwrite},
		"a percentage of the drop is left": {recordedAt2 + ", west: {percent: 200}", ReasonOverwrite},
		"the owners ask for half":          {"steady: {replicas: 6, recordedReplicas: 6}", ReasonOverwrite},
		"the owners ask for more":          {"steady: {replicas: 7, recordedReplicas: 7}", ""},
		"the intent itself is lowered":     {recordedAt2 + ", pin: {replicas: 2, priority: 1000}", ""},
		"another intent asks for less":     {recordedAt2 + ", stop: {atMost: 0}", ""},
		"a stated steady asks for less":    {"steady: {replicas: 2}", ""},
	} {
		t.Run(name, func(t *testing.T) {
			w := repaired(t, "pin", "replicas: 12, priority: 1000")
			w.setIntents(t, c.intents)
			w.serviceScale.Generation++
			if p := w.plan(); !p.Resizes() || blockerReason(p) != c.want {
				t.Errorf("got the blocker %v for a count of %d, want the reason %q", p.Blocker, p.Count(), c.want)
			}
			w.opts.Overwrite = true
			if blocker := w.plan().Blocker; blocker != nil {
				t.Errorf("with permission, got the blocker %v", blocker)
			}
		})
	}
}

func TestUnsetThatRepeatsADropIsNotStored(t *testing.T) {
	w := repaired(t, "pin", "replicas: 12, priority: 1000")
	edit, err := Unset(w.view(), w.serviceScale, "pin", Options{})
	checkError(t, err, "")
	if !edit.IsWithheld() || *edit.Result.To != 2 {
		t.Errorf("got %+v, want it withheld at 2", edit.Result)
	}

	edit, err = Unset(w.view(), w.serviceScale, "pin", Options{Overwrite: true})
	checkError(t, err, "")
	if blocker := New(w.view(), edit.After, Options{}).Blocker; edit.IsWithheld() || blocker != nil {
		t.Errorf("with permission, got %+v, and a controller the blocker %v", edit.Result, blocker)
	}
}

func TestRepairOutlastsAStop(t *testing.T) {
	w := repaired(t, "oncall", "atLeast: 12")
	w.setIntents(t, recordedAt2+", oncall: {atLeast: 12}, migration: {atMost: 0}")
	w.write()
	w.report()
	edit, err := Unset(w.view(), w.serviceScale, "oncall", Options{})
	checkError(t, err, "")
	release, err := NewRelease(w.view(), w.target.Ref, w.serviceScale, Options{})
	checkError(t, err, "")
	if edit.Result.Reason != ReasonOverwrite || release.Result.Reason != ReasonOverwrite {
		t.Errorf("got %+v for unset and %+v for release, want both withheld", edit.Result, release.Result)
	}
}

func TestRepairIsForgottenOnceItIsOver(t *testing.T) {
	for name, c := range map[string]struct {
		intents string
		want    bool
	}{
		"its intent is in force":         {recordedAt2 + ", pin: {replicas: 12, priority: 1000}", false},
		"another intent covers the drop": {recordedAt2 + ", sale: {atLeast: 12}", false},
		"the owners ask for enough":      {"steady: {replicas: 12, recordedReplicas: 12}, floor: {atLeast: 2}", true},
		"the drop was accepted":          {recordedAt2 + ", floor: {atLeast: 3}", true},
	} {
		t.Run(name, func(t *testing.T) {
			w := repaired(t, "pin", "replicas: 12, priority: 1000")
			w.setIntents(t, c.intents)
			w.write()
			if got := w.plan().forgetsRepair(); got != c.want {
				t.Errorf("got %v, want %v", got, c.want)
			}
		})
	}
}

func TestLaterRepairKeepsWhatAnEarlierOneNeeds(t *testing.T) {
	w := repaired(t, "undo", "atLeast: 12")
	edit, err := Set(w.view(), w.serviceScale, "oncall", parseIntent(t, "atLeast: 30"), Options{Repairs: &workload.Repair{From: 30, To: 12}})
	checkError(t, err, "")
	if !edit.After.HasUndoneManifest() {
		t.Errorf("after a second drop, got %v, which has forgotten the undo", edit.After.Repair())
	}

	edit, err = Set(w.view(), w.serviceScale, "undo", parseIntent(t, "atLeast: 14"), Options{Repairs: &workload.Repair{From: 14, To: 12}})
	checkError(t, err, "")
	if repair := edit.After.Repair(); repair.To != 2 {
		t.Errorf("after a small change, got %v, which has forgotten the drop", repair)
	}
}

func TestEndsUndo(t *testing.T) {
	for name, c := range map[string]struct {
		intents     string
		lastApplied int32
		want        bool
	}{
		"the manifest is unchanged":   {recordedAt2 + ", undo: {atLeast: 12}", 2, false},
		"it asks for too little":      {"steady: {replicas: 11, recordedReplicas: 11}, undo: {atLeast: 12}", 11, false},
		"steady has followed it":      {"steady: {replicas: 12, recordedReplicas: 12}, undo: {atLeast: 12}", 12, true},
		"only the manifest shows it":  {recordedAt2 + ", undo: {atLeast: 12}", 12, true},
		"it is still above a cap":     {"steady: {replicas: 20, recordedReplicas: 20}, undo: {atMost: 12}", 20, false},
		"undo has expired by itself":  {recordedAt2 + ", undo: {atLeast: 12, " + expired + "}", 12, false},
		"it has come down to the cap": {"steady: {replicas: 12, recordedReplicas: 12}, undo: {atMost: 12}", 12, true},
	} {
		t.Run(name, func(t *testing.T) {
			w := repaired(t, "undo", "atLeast: 12")
			w.setIntents(t, c.intents)
			w.target.LastApplied = &c.lastApplied
			w.target.HasLastApplied = true
			if got := w.plan().EndsUndo(); got != c.want {
				t.Errorf("got %v, want %v", got, c.want)
			}
		})
	}
}
