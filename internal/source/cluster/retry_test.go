package cluster

import (
	"context"
	"errors"
	"io"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

func TestRetryTriesAgainOnlyWhereThatMayHelp(t *testing.T) {
	invalid := func(detail string) error {
		return apierrors.NewInvalid(schema.GroupKind{}, "web", field.ErrorList{field.Invalid(field.NewPath("spec"), "object", detail)})
	}
	for name, tc := range map[string]struct {
		err      error
		attempts int
	}{
		"success":            {nil, 1},
		"conflict":           {Changed(workload.Deployment.Ref("shop", "web")), 1 + maxConflicts},
		"server error":       {apierrors.NewInternalError(errors.New("etcd")), 1 + maxFailures},
		"too many requests":  {apierrors.NewTooManyRequests("busy", 0), 1 + maxFailures},
		"lost reply":         {&UnreachableError{Err: io.ErrUnexpectedEOF}, 1 + maxFailures},
		"refused connection": {&UnreachableError{Err: syscall.ECONNREFUSED}, 1},
		"silent server":      {&UnreachableError{Err: silenceError{silence: time.Second}}, 1},
		"a rule is broken":   {invalid("set exactly one"), 1},
		"a rule crashed":     {invalid("internal error: runtime error: index out of range"), 1 + maxFailures},
		"forbidden":          {apierrors.NewForbidden(schema.GroupResource{}, "web", errors.New("no")), 1},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				attempts := 0
				err := Retry(t.Context(), func() error { attempts++; return tc.err })
				if attempts != tc.attempts || !errors.Is(err, tc.err) {
					t.Errorf("got %d attempts and %v; want %d and %v", attempts, err, tc.attempts, tc.err)
				}
			})
		})
	}
}

func TestPollChecksOnceMoreAtTheDeadline(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		deadline := time.Now().Add(time.Minute)
		done, err := Poll(t.Context(), time.Minute, func() (bool, error) { return !time.Now().Before(deadline), nil })
		if !done || err != nil {
			t.Errorf("got %v, %v; want it done", done, err)
		}
	})
}

func TestPollEndsWithItsContext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		if done, err := Poll(ctx, time.Hour, func() (bool, error) { return false, nil }); done || !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("got %v, %v; want the context's error", done, err)
		}
	})
}
