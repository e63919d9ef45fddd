package past

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"k8s.io/utils/ptr"

	"github.com/servicescale/kubectl-servicescale/internal/history"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

const (
	header = `{"time":"2030-01-01T00:00:00.000Z","type":"Recording","version":1}` + "\n"
	scaled = `{"time":"2030-01-01T00:00:01.000Z","type":"Scaled","target":{"kind":"Deployment","name":"web"},` +
		`"from":1,"to":2,"writer":{"basis":"Unknown"}}` + "\n"
)

func TestTimeShortOfPodsIsOnlyThatWhichWasSeen(t *testing.T) {
	const web = `"target":{"kind":"Deployment","name":"web"}`
	line := func(minute int, fields string) string {
		return fmt.Sprintf(`{"time":"2030-01-01T00:%02d:00.000Z",%s,%s}`+"\n", minute, web, fields)
	}
	short := line(1, `"type":"State","report":{"replicas":{"spec":3,"ready":1}}`)
	for name, end := range map[string]string{
		"only its ServiceScale is left": line(2, `"type":"State","report":{"absent":true}`),
		"a deletion with no time":       line(50, `"type":"Deleted","since":"2030-01-01T00:02:00.000Z","writer":{"basis":"Unknown"}`),
	} {
		past, err := OfRecording(t.Context(), strings.NewReader(header+scaled+short+end+line(59, `"type":"End"`)), Query{})
		if err != nil {
			t.Fatal(err)
		}
		if s := past.Summaries()[0]; *s.ShortSeconds != 60 || s.ReadinessSince.Format(time.TimeOnly) != "00:01:00" {
			t.Errorf("%s: short for %vs since %s", name, *s.ShortSeconds, s.ReadinessSince)
		}
	}
}

// recordedAt returns a line of a recording about deployment/web.
func recordedAt(minute int, fields string) string {
	at := time.Date(2030, 1, 1, 0, minute, 0, 0, time.UTC).Format(history.TimeLayout)
	return fmt.Sprintf(`{"time":%q,"target":{"kind":"Deployment","name":"web"},%s}`+"\n", at, fields)
}

func scaledAt(minute int, manager string, from, to int) string {
	by := fmt.Sprintf(`{"basis":"Recorded","manager":%q,"name":%[1]q}`, manager)
	if manager == "" {
		by = `{"basis":"Unknown"}`
	}
	return recordedAt(minute, fmt.Sprintf(`"type":"Scaled","from":%d,"to":%d,"writer":%s`, from, to, by))
}

func readRecording(t *testing.T, lines string, q Query) *Past {
	t.Helper()
	past, err := OfRecording(t.Context(), strings.NewReader(header+lines+recordedAt(200, `"type":"End"`)), q)
	if err != nil {
		t.Fatal(err)
	}
	return past
}

func TestTimeBelowTheSizeBeforeADropIsShortOfPods(t *testing.T) {
	const hpa, reconciler = workload.HPAManager, v1alpha1.FieldManager
	state := func(minute, spec, ready int, role string) string {
		const format = `"type":"State","report":{"replicas":{"spec":%d,"ready":%d},"parties":[{"name":"HPA web","role":%q}]}`
		return recordedAt(minute, fmt.Sprintf(format, spec, ready, role))
	}
	fall := scaledAt(10, "helm", 20, 3)
	for name, test := range map[string]struct {
		lines   string
		window  time.Duration
		minutes float64
	}{
		"undone, hours ago":            {lines: fall + scaledAt(15, "kubectl", 3, 20), minutes: 5},
		"never undone":                 {lines: fall, minutes: 190},
		"from before the window":       {lines: fall, window: time.Hour, minutes: 60},
		"over before the window":       {lines: fall + scaledAt(15, "kubectl", 3, 20) + scaledAt(190, hpa, 20, 21), window: time.Hour},
		"undone in steps":              {lines: fall + scaledAt(15, "kubectl", 3, 15) + scaledAt(17, "kubectl", 15, 20), minutes: 7},
		"made in steps":                {lines: scaledAt(8, "ci", 20, 14) + scaledAt(10, "ci", 14, 9) + scaledAt(15, "ci", 9, 20), minutes: 7},
		"an intent takes over":         {lines: fall + scaledAt(15, reconciler, 3, 8), minutes: 5},
		"an HPA finds its size":        {lines: fall + scaledAt(11, hpa, 3, 6) + scaledAt(12, hpa, 6, 12), minutes: 2},
		"less than half":               {lines: scaledAt(10, "helm", 20, 11)},
		"by metrics":                   {lines: scaledAt(10, hpa, 20, 3)},
		"by an intent":                 {lines: scaledAt(10, reconciler, 20, 0)},
		"by an HPA that left no trace": {lines: scaledAt(10, "", 20, 3) + state(10, 3, 3, "Autoscaler")},
		"to 0 under an HPA":            {lines: scaledAt(190, "", 20, 0) + state(190, 0, 0, "Autoscaler"), minutes: 10},
		"by a downscaler":              {lines: scaledAt(10, "", 20, 0) + state(10, 0, 0, "Downscaler")},
		"by a downscaler that has woken it": {
			lines: scaledAt(10, "", 20, 0) + state(10, 0, 0, "Downscaler") + scaledAt(20, "", 0, 20) + state(20, 20, 20, ""),
		},
		"unready in it and after it": {
			lines: state(10, 20, 20, "") + fall + state(11, 3, 2, "") + scaledAt(15, "kubectl", 3, 20) + state(17, 20, 20, ""), minutes: 7,
		},
	} {
		summary := readRecording(t, test.lines, Query{Window: test.window}).Summaries()[0]
		if got := ptr.Deref(summary.ShortSeconds, 0) / 60; got != test.minutes {
			t.Errorf("%s: short for %v minutes, want %v; the drops are %+v", name, got, test.minutes, summary.Drops)
		}
	}
}

func TestALaterDropIsNotPartOfAnEarlierOne(t *testing.T) {
	cut := scaledAt(10, "kubectl", 20, 10)
	for name, test := range map[string]struct{ lines, want string }{
		"hours later": {
			cut + scaledAt(150, "helm", 10, 1) + scaledAt(155, "kubectl", 1, 10), "20 to 10 by kubectl for 140m; 10 to 1 by helm for 5m",
		},
		"hours later, in steps": {
			cut + scaledAt(150, "ci", 10, 7) + scaledAt(152, "ci", 7, 4), "20 to 10 by kubectl for 140m; 10 to 4 by ci for 50m",
		},
		"within the hour": {cut + scaledAt(20, "kubectl", 10, 1) + scaledAt(25, "kubectl", 1, 10), "20 to 1 by kubectl for 190m"},
		"less than half":  {cut + scaledAt(150, "helm", 10, 8), "20 to 8 by kubectl for 190m"},
	} {
		var got []string
		for _, span := range readRecording(t, test.lines, Query{}).Summaries()[0].Drops {
			got = append(got, fmt.Sprintf("%d to %d by %s for %vm", span.From, span.To, span.Writer.Name, span.Seconds/60))
		}
		if got := strings.Join(got, "; "); got != test.want {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}

func TestAnExpiryIsReportedAsAnExpiry(t *testing.T) {
	const floor = `{"name":"oncall","atLeast":6,"expiresAt":"2030-01-01T00:10:00Z"`
	edit := func(minute int, action, in string) string {
		return recordedAt(minute, fmt.Sprintf(`"type":"Intent","action":%q,"intent":%s},"writer":{"basis":"Unknown"}`, action, in))
	}
	shrink := func(minute int) string { return scaledAt(minute, v1alpha1.FieldManager, 6, 2) }
	setJustBefore := strings.Replace(edit(9, "Set", floor), "00:09:00", "00:09:55", 1)
	expired := recordedAt(11, `"type":"State","report":{"intents":[`+floor+`,"state":"Expired"}]}`)
	for name, test := range map[string]struct {
		lines string
		want  history.Action
	}{
		"set seconds before":       {setJustBefore + shrink(10), history.ActionExpired},
		"set long before":          {edit(1, "Set", floor) + shrink(10), history.ActionExpired},
		"set before the watch":     {shrink(10) + expired, history.ActionExpired},
		"reconciled late":          {edit(1, "Set", floor) + shrink(40), history.ActionExpired},
		"tidied away first":        {edit(40, "Removed", floor) + shrink(40), history.ActionExpired},
		"removed before its time":  {edit(1, "Set", floor) + edit(5, "Removed", floor) + shrink(5), history.ActionRemoved},
		"replaced before its time": {edit(1, "Set", floor) + edit(5, "Set", `{"name":"oncall","atLeast":6`) + shrink(10), ""},
		"set again after it":       {edit(1, "Set", floor) + edit(11, "Set", `{"name":"oncall","atMost":2`) + shrink(11), history.ActionSet},
	} {
		changes := readRecording(t, test.lines, Query{}).Changes()
		if got := changes[len(changes)-1].Action; got != test.want {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}

func TestAScaleThatArrivesBeforeItsIntentStillHasItsCause(t *testing.T) {
	at := func(seconds, line string) string { return strings.Replace(line, "00:01:00.000", "00:01:"+seconds, 1) }
	edit := func(seconds, action, basis string) string {
		const format = `"type":"Intent","action":%q,"intent":{"name":"oncall","atLeast":4},"writer":{"basis":%q}`
		return at(seconds, recordedAt(1, fmt.Sprintf(format, action, basis)))
	}
	up := func(seconds string) string { return at(seconds, scaledAt(1, v1alpha1.FieldManager, 1, 4)) }
	down := func(seconds string) string { return at(seconds, scaledAt(1, v1alpha1.FieldManager, 4, 1)) }
	for name, test := range map[string]struct{ lines, want string }{
		"a moment late":   {up("00.000") + edit("00.012", "Set", "Recorded"), "Set;"},
		"both late":       {up("00.000") + edit("00.012", "Set", "Recorded") + down("05.000") + edit("05.010", "Removed", "Unknown"), "Set;Removed;"},
		"found by a list": {up("00.000") + edit("04.000", "Set", "Inferred"), "Set;"},
		"too late":        {up("00.000") + edit("04.000", "Set", "Recorded"), ";"},
		"the next one's":  {down("00.000") + edit("01.000", "Set", "Recorded") + up("01.020"), ";Set;"},
		"another's scale": {at("00.000", scaledAt(1, "ci", 1, 4)) + edit("00.012", "Set", "Recorded"), ";"},
	} {
		var got string
		for _, e := range readRecording(t, test.lines, Query{}).Changes() {
			if e.Type == history.TypeScaled {
				got += string(e.Action) + ";"
			}
		}
		if got != test.want {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}
