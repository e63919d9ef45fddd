package writer

import (
	"testing"
	"time"
)

var (
	anonymous   = OfScalingEvent()
	inferredHPA = Writer{Basis: Inferred, Name: "HPA web"}
)

func recordedAt(at time.Time) Writer {
	return Writer{Basis: Recorded, Manager: "ci", Name: "ci", Time: at}
}

func TestTheBetterSourceNamesTheWriterUnlessItKnowsNone(t *testing.T) {
	for name, test := range map[string]struct{ better, other, want Writer }{
		"both know one":  {inferredHPA, recordedAt(now), inferredHPA},
		"only the other": {anonymous, inferredHPA, inferredHPA},
		"neither":        {anonymous, OfDeletion(), anonymous},
	} {
		if got := Prefer(test.better, test.other); got != test.want {
			t.Errorf("%s: got %+v, want %+v", name, got, test.want)
		}
	}
}

func TestOfLatestChange(t *testing.T) {
	toThree := Change{Time: now, To: new(int32(3)), Writer: anonymous}
	inVersions := Change{Time: now, To: new(int32(3)), Writer: anonymous, IsFromVersions: true}
	for name, test := range map[string]struct {
		change Change
		last   Writer
		want   string
	}{
		"the owner wrote then":               {toThree, recordedAt(now.Add(time.Second)), "ci"},
		"the owner wrote later":              {toThree, recordedAt(now.Add(time.Hour)), "probably ci"},
		"the owner has no time":              {toThree, recordedAt(time.Time{}), "probably ci"},
		"the owner wrote long before":        {toThree, recordedAt(now.Add(-time.Hour)), unknownName},
		"the versions ruled the owner out":   {inVersions, recordedAt(now), unknownName},
		"the versions rule out no inference": {inVersions, inferredHPA, "probably HPA web"},
		"the change led to another count":    {Change{Time: now, To: new(int32(4)), Writer: anonymous}, recordedAt(now), unknownName},
		"the change has no count":            {Change{Time: now, Writer: anonymous}, recordedAt(now), unknownName},
		"the change has a writer":            {Change{Time: now, To: new(int32(3)), Writer: inferredHPA}, recordedAt(now), "probably HPA web"},
	} {
		if got := OfLatestChange(test.change, test.last, 3).Label(); got != test.want {
			t.Errorf("%s: got %s, want %s", name, got, test.want)
		}
	}
}

func TestOfJustSeenChange(t *testing.T) {
	for name, test := range map[string]struct {
		by, last Writer
		current  int32
		age      time.Duration
		want     bool
	}{
		"an HPA reports it a moment later": {anonymous, inferredHPA, 3, time.Second, true},
		"the report comes too late":        {anonymous, inferredHPA, 3, time.Minute, false},
		"the report is of another count":   {anonymous, inferredHPA, 4, time.Second, false},
		"an owner that did not write":      {anonymous, recordedAt(now), 3, time.Second, false},
		"the change has a writer":          {recordedAt(now), inferredHPA, 3, time.Second, false},
	} {
		change := Change{Time: now.Add(-test.age), To: new(int32(3)), Writer: test.by}
		got, found := OfJustSeenChange(change, test.last, test.current, now)
		if found != test.want || found && got != test.last {
			t.Errorf("%s: got %+v, %t", name, got, found)
		}
	}
}
