package plan

import (
	"strings"
	"testing"

	"github.com/servicescale/kubectl-servicescale/internal/model/intent"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

func TestAnEditAfterSomeoneElseScaled(t *testing.T) {
	for name, test := range map[string]struct {
		live     int32
		isStated bool
		opts     Options
		skips    bool
		to       int32
		follows  bool
	}{
		"nobody scaled":                       {live: 4, to: 8},
		"a recorded steady follows":           {live: 10, to: 20, follows: true},
		"a stated steady stays":               {live: 10, isStated: true, skips: true, to: 8},
		"and is overwritten with permission":  {live: 10, isStated: true, opts: Options{Overwrite: true}, to: 8},
		"a stopped workload is left as it is": {live: 0, to: 0},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.target.Replicas = test.live
			if !test.isStated {
				w.serviceScale.Spec.Intents["steady"] = intent.Recorded(4)
			}
			e, err := Set(w.view(), w.serviceScale, "double", v1alpha1.Intent{Percent: new(int32(200))}, test.opts)
			if err != nil {
				t.Fatal(err)
			}
			got := e.Preview()
			follows := e.FollowedNote != ""
			if *got.To != test.to || follows != test.follows || (got.Outcome == OutcomeSkipped) != test.skips {
				t.Errorf("got %s to %d, follows %t", got.Outcome, *got.To, follows)
			}
		})
	}
}

func TestAnEditThatDeletesClaimsIsWithheldBeforeItIsStored(t *testing.T) {
	for _, allowed := range []bool{false, true} {
		w := newWorld(t)
		w.becomeStatefulSet(deletesClaims)
		e, err := Set(w.view(), w.serviceScale, "steady", v1alpha1.Intent{Replicas: new(int32(2))}, Options{AllowDataLoss: allowed})
		if err != nil || e.IsWithheld() == allowed {
			t.Errorf("with AllowDataLoss %t: got %+v, %v", allowed, e, err)
		}
	}
}

func TestANewServiceScaleMayBeSuspendedAndHaveAnIntentOfThatName(t *testing.T) {
	w := newWorld(t)
	w.serviceScale.Spec.Suspend = true
	e := &Edit{
		Edit:   intent.Set("suspend", v1alpha1.Intent{Replicas: new(int32(4))}),
		After:  w.serviceScale,
		Writer: "suspend",
		view:   w.view(),
		opts:   Options{DryRun: true},
	}
	e.Suspend = new(true)
	if e.Preview().Reason != ReasonSuspended {
		t.Errorf("got %+v", e.Preview())
	}
}

func TestAdviceNamesNoFlagThatWasNotGiven(t *testing.T) {
	w := newWorld(t)
	w.target.Replicas = 0
	e, err := Set(w.view(), w.serviceScale, "floor", v1alpha1.Intent{AtLeast: new(int32(6))}, Options{DryRun: true})
	if err != nil {
		t.Fatal(err)
	}
	got := e.Result
	e.FillDeniedPreview(&got, e.After)
	said := strings.Join(append(got.Notes, got.Warnings...), "\n")
	if !strings.Contains(said, "--overwrite, as someone who may scale it") || strings.Contains(said, "--reconcile") {
		t.Errorf("got %+v", got)
	}
}

func TestReplacingAnotherAuthorsIntentTakesOverwrite(t *testing.T) {
	for name, c := range map[string]struct {
		stored, caller string
		opts           Options
		isWithheld     bool
	}{
		"someone else's":    {"{atLeast: 8, author: first}", "second", Options{}, true},
		"with permission":   {"{atLeast: 8, author: first}", "second", Options{Overwrite: true}, false},
		"their own":         {"{atLeast: 8, author: first}", "first", Options{}, false},
		"an unknown caller": {"{atLeast: 8, author: first}", "", Options{}, true},
		"the same wish":     {"{atLeast: 9, author: first}", "second", Options{}, false},
		"an expired one":    {"{atLeast: 8, author: first, expiresAt: '2020-01-01T00:00:00Z'}", "second", Options{}, false},
		"no author":         {"{atLeast: 8}", "second", Options{}, false},
	} {
		w := newWorld(t)
		w.setIntents(t, "steady: {replicas: 4}, oncall: "+c.stored)
		e, err := Set(w.view(), w.serviceScale, "oncall", v1alpha1.Intent{AtLeast: new(int32(9))}, c.opts)
		if err != nil {
			t.Fatal(err)
		}
		e.WithholdIfOtherAuthor(c.caller)
		if e.IsWithheld() != c.isWithheld {
			t.Errorf("%s: got %+v", name, e.Preview())
		}
	}
}
