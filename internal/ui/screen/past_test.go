package screen

import (
	"testing"
	"time"

	"github.com/servicescale/kubectl-servicescale/internal/decide/writer"
	"github.com/servicescale/kubectl-servicescale/internal/history"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

func TestAFallIsForgottenOnceItIsOver(t *testing.T) {
	at := history.Time{Time: time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)}
	past := func(was history.Type, from, to int32) *history.Entry {
		return &history.Entry{
			Time: at, At: at, Type: history.TypePast, Was: was, From: &from, To: &to,
			Target: v1alpha1.TargetRef{Kind: "Deployment", Name: "web"}, Writer: &writer.Writer{},
		}
	}
	for name, test := range map[string]struct {
		next  *history.Entry
		lasts bool
	}{
		"a small rise": {past(history.TypeScaled, 3, 4), true},
		"a recovery":   {past(history.TypeScaled, 3, 20), false},
		"a deletion":   {past(history.TypeDeleted, 3, 3), false},
	} {
		var b Board
		b.Apply(past(history.TypeScaled, 20, 3))
		b.Apply(test.next)
		if lasts := b.slots[test.next.Key()].Fall != nil; lasts != test.lasts {
			t.Errorf("after %s, want the fall to last: %v", name, test.lasts)
		}
	}
}
