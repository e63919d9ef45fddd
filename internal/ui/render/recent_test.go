package render

import (
	"fmt"
	"strings"
	"testing"

	"github.com/servicescale/kubectl-servicescale/internal/decide/writer"
	"github.com/servicescale/kubectl-servicescale/internal/history"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/pkg/inspect"
)

func stepBy(manager string, from, to int32) *history.Entry {
	return &history.Entry{Type: history.TypeScaled, From: &from, To: &to, Writer: &writer.Writer{Basis: writer.Recorded, Manager: manager}}
}

func TestOnlyAnAutoscalersStepsInOneDirectionAreJoined(t *testing.T) {
	const hpa = workload.HPAManager
	for want, changes := range map[string][]*history.Entry{
		"2>9":     {stepBy(hpa, 2, 4), stepBy(hpa, 4, 8), stepBy(hpa, 8, 9)},
		"2>4 4>3": {stepBy(hpa, 2, 4), stepBy(hpa, 4, 3)},
		"2>4 4>8": {stepBy(hpa, 2, 4), stepBy("kubectl", 4, 8)},
		"2>4 5>8": {stepBy(hpa, 2, 4), stepBy(hpa, 5, 8)},
	} {
		var steps []string
		for _, e := range joinAutoscalerSteps(changes) {
			steps = append(steps, fmt.Sprintf("%d>%d", *e.From, *e.To))
		}
		if got := strings.Join(steps, " "); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestTheLatestChangeIsCertainAndLedToThePresentCount(t *testing.T) {
	toFive := stepBy("ci", 3, 5)
	possible := stepBy("ci", 3, 5)
	possible.Possible = true
	for name, test := range map[string]struct {
		changes []*history.Entry
		want    *history.Entry
	}{
		"before an intent and a gap": {[]*history.Entry{toFive, {Type: history.TypeIntent}, {Type: history.TypeGap}}, toFive},
		"only possible":              {[]*history.Entry{toFive, possible}, nil},
		"to another count":           {[]*history.Entry{toFive, stepBy("ci", 5, 7)}, nil},
		"before a creation":          {[]*history.Entry{toFive, {Type: history.TypeCreated}}, nil},
	} {
		explained := Explained{Report: inspect.Report{Replicas: inspect.Replicas{Spec: 5}}, History: test.changes}
		if got := explained.latestChange(); got != test.want {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}
