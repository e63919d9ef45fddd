package screen

import (
	"strings"
	"testing"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/google/go-cmp/cmp"

	"github.com/servicescale/kubectl-servicescale/internal/history"
	"github.com/servicescale/kubectl-servicescale/internal/ui/palette"
)

// chartSecond returns the time some seconds after the start of the axis of secondsAxis.
func chartSecond(seconds int) time.Time {
	return time.Date(2030, 1, 1, 0, 0, seconds, 0, time.UTC)
}

// secondsAxis returns an axis with a column for each second.
func secondsAxis(columns int) axis {
	return axis{start: chartSecond(0), span: time.Duration(columns) * time.Second, step: time.Second, unseen: make([]bool, columns)}
}

// scaledAtSecond returns the point of a write that scaled from 1.
func scaledAtSecond(seconds int, to int32) Point {
	at := chartSecond(seconds)
	change := &history.Entry{Time: history.Time{Time: at}, Type: history.TypeScaled, From: new(int32(1)), To: &to}
	return Point{Time: at, Wanted: to, Change: change}
}

func TestEachColumnKeepsTheExtremesWithinIt(t *testing.T) {
	points := []Point{
		{Time: chartSecond(-5), Wanted: 4, Ready: 4},
		{Time: chartSecond(1), Wanted: 9, Ready: 4},
		{Time: chartSecond(1), Wanted: 1, Ready: 4},
		{Time: chartSecond(1), Wanted: 6, Ready: 1},
		{Time: chartSecond(3), Wanted: -1, Ready: -1},
	}
	want := []sample{
		{isKnown: true, from: 4, to: 4, low: 4, high: 4, ready: 4},
		{isKnown: true, from: 4, to: 6, low: 1, high: 9, ready: 1},
		{isKnown: true, from: 6, to: 6, low: 6, high: 6, ready: 1},
		{},
	}
	if diff := cmp.Diff(want, samplesOf(points, secondsAxis(4)), cmp.AllowUnexported(sample{})); diff != "" {
		t.Error(diff)
	}
}

func TestOnlyZeroIsOnTheBottomLine(t *testing.T) {
	scale := plotScale{peak: 1000, topLevel: 4}
	for count, want := range map[int32]int{0: 0, 1: 1, 500: 2, 999: 4, 1000: 4} {
		if got := scale.level(count); got != want {
			t.Errorf("%d is at level %d, want %d", count, got, want)
		}
	}
}

func TestOneMissingPodLeavesABlankUnderTheLine(t *testing.T) {
	scale := plotScale{peak: 1000, topLevel: 4}
	for ready, wantBlank := range map[int32]bool{1000: false, 999: true} {
		s := sample{isKnown: true, from: 1000, to: 1000, low: 1000, high: 1000, ready: ready}
		underLine := s.cellAt(scale.topLevel-1, scale)
		if isBlank := underLine.style == nil; isBlank != wantBlank {
			t.Errorf("with %d ready got a blank: %t, want %t", ready, isBlank, wantBlank)
		}
	}
}

func TestTheSpanThatAChartChooses(t *testing.T) {
	const columns, anHourAgo = 10, -3600
	for name, tc := range map[string]struct {
		points []Point
		want   time.Duration
	}{
		"a new watch":       {points: []Point{{Time: chartSecond(-2)}}, want: 30 * time.Second},
		"the whole history": {points: []Point{{Time: chartSecond(anHourAgo)}, scaledAtSecond(-10, 2)}, want: time.Hour},
		"the latest of too many writes": {
			points: []Point{{Time: chartSecond(anHourAgo)}, scaledAtSecond(-10, 2), scaledAtSecond(-5, 3)},
			want:   15 * time.Second,
		},
		"no quiet time before the watch": {
			points: []Point{{Time: chartSecond(anHourAgo), IsPast: true}, scaledAtSecond(-100, 2)},
			want:   2 * time.Minute,
		},
	} {
		t.Run(name, func(t *testing.T) {
			if got := spanFor(tc.points, chartSecond(0), columns); got != tc.want {
				t.Errorf("got %s, want %s", got, tc.want)
			}
		})
	}
}

func TestALaneHasValuesWhereTheyFit(t *testing.T) {
	for name, tc := range map[string]struct {
		seconds []int
		want    string
	}{
		"far apart":             {seconds: []int{0, 4}, want: "▲20·▲20·"},
		"close together":        {seconds: []int{0, 2}, want: "▲·▲20···"},
		"in one column":         {seconds: []int{2, 2}, want: "··▲20···"},
		"at the end":            {seconds: []int{0, 7}, want: "▲20··20▲"},
		"close, and at the end": {seconds: []int{5, 7}, want: "·····▲·▲"},
	} {
		t.Run(name, func(t *testing.T) {
			var writer lane
			for _, second := range tc.seconds {
				writer.changes = append(writer.changes, scaledAtSecond(second, 20).Change)
			}
			drawn := writer.draw(secondsAxis(8), "", palette.Plain)
			if got := strings.TrimSpace(ansi.Strip(drawn)); got != tc.want {
				t.Errorf("got %s, want %s", got, tc.want)
			}
		})
	}
}
