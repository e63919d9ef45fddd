package controller

import (
	"testing"
	"time"

	"github.com/servicescale/kubectl-servicescale/internal/decide/plan"
)

func TestOneWorkerLooksAtAShedUntilItIsOver(t *testing.T) {
	s := &sheds{all: map[plan.ExpiredFailover]*shed{}}
	west := plan.ExpiredFailover{Intent: "failover-west", At: 1}
	start := time.Unix(1e9, 0)
	ask := func(after time.Duration, wantOver, wantLook bool) {
		t.Helper()
		if isOver, mustLook := s.ask(west, start.Add(after)); isOver != wantOver || mustLook != wantLook {
			t.Fatalf("after %s: it is over: %t; the caller must look: %t", after, isOver, mustLook)
		}
	}
	ask(0, false, true)
	ask(2*shedEvery, false, false)
	if s.tell(west, false, start.Add(2*shedEvery)) {
		t.Fatal("it is over with pods still to go")
	}
	ask(2*shedEvery, false, false)
	ask(shedTimeout, false, true)
	if !s.tell(west, false, start.Add(shedTimeout)) {
		t.Fatal("it outlasts its timeout")
	}
	ask(2*shedTimeout, true, false)

	west.At++
	ask(2*shedTimeout, false, true)
}
