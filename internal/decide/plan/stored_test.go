package plan

import (
	"testing"

	"github.com/servicescale/kubectl-servicescale/internal/model/intent"
)

func TestCheckStoredNoticesWhatAdmissionChanged(t *testing.T) {
	setFloor := intent.Set("a", parseIntent(t, "atLeast: 8, reason: sale, allowDataLoss: true"))
	for name, c := range map[string]struct {
		sent      intent.Edit
		stored    string
		wantError string
	}{
		"as it was sent":    {setFloor, "a: {atLeast: 8, reason: sale, allowDataLoss: true, author: ana}", ""},
		"another reason":    {setFloor, "a: {atLeast: 8, reason: redacted, allowDataLoss: true}", ""},
		"another number":    {setFloor, "a: {atLeast: 6, allowDataLoss: true}", "at least 6"},
		"another priority":  {setFloor, "a: {atLeast: 8, priority: 1, allowDataLoss: true}", "priority"},
		"no consent":        {setFloor, "a: {atLeast: 8}", "upgrade the CRD"},
		"removed":           {intent.Unset("a"), "", ""},
		"it is still there": {intent.Unset("a"), "a: {atLeast: 8}", "at least 8"},
		"not suspended":     {intent.Edit{Suspend: new(true)}, "", "suspend"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.setIntents(t, c.stored)
			checkError(t, CheckStored(w.serviceScale, c.sent), c.wantError)
		})
	}
}
