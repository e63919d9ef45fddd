package cli

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/spf13/cobra"

	"github.com/servicescale/kubectl-servicescale/internal/model/intent"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

func intentOfFlags(line string) (name string, asked v1alpha1.Intent, err error) {
	var flags intentFlags
	cmd := &cobra.Command{}
	flags.add(cmd)
	if err := cmd.ParseFlags(strings.Fields(line)); err != nil {
		return "", v1alpha1.Intent{}, err
	}
	return flags.toIntent(cmd.Flags())
}

func TestFlagsDescribeAnIntent(t *testing.T) {
	pinned := v1alpha1.Intent{Replicas: new(int32(20)), Priority: intent.PinPriority}
	for line, want := range map[string]struct {
		name   string
		intent v1alpha1.Intent
	}{
		"--pin 20":                             {name: "pin", intent: pinned},
		"--pin 20 --intent hold":               {name: "hold", intent: pinned},
		"--intent a --replicas 0":              {name: "a", intent: v1alpha1.Intent{Replicas: new(int32(0))}},
		"--intent a --at-least 010":            {name: "a", intent: v1alpha1.Intent{AtLeast: new(int32(10))}},
		"--intent a --at-most 3 --priority 5":  {name: "a", intent: v1alpha1.Intent{AtMost: new(int32(3)), Priority: 5}},
		"--intent a --percent 150%":            {name: "a", intent: v1alpha1.Intent{Percent: new(int32(150))}},
		"--intent a --add -2 --reason quieter": {name: "a", intent: v1alpha1.Intent{Add: new(int32(-2)), Reason: "quieter"}},
	} {
		t.Run(line, func(t *testing.T) {
			name, asked, err := intentOfFlags(line)
			if err != nil || name != want.name {
				t.Fatalf("got the name %q and error %v, want %q", name, err, want.name)
			}
			if diff := cmp.Diff(want.intent, asked); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestFlagsThatDescribeNoIntentAreRefused(t *testing.T) {
	for name, line := range map[string]string{
		"no count":                "--intent a",
		"two counts":              "--intent a --replicas 1 --at-least 2",
		"no name":                 "--replicas 1",
		"a pin with empty name":   "--pin 1 --intent=",
		"a pin with a priority":   "--pin 1 --priority 5",
		"no lifetime":             "--pin 1 --for 0",
		"a negative count":        "--intent a --replicas -1",
		"a percentage as a count": "--intent a --replicas 50%",
		"more than 32 bits":       "--intent a --replicas 4294967297",
	} {
		t.Run(name, func(t *testing.T) {
			if _, asked, err := intentOfFlags(line); err == nil {
				t.Errorf("accepted as %+v", asked)
			}
		})
	}
}
