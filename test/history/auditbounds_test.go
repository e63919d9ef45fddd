package history_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/servicescale/kubectl-servicescale/internal/history"
	"github.com/servicescale/kubectl-servicescale/internal/ui/render"
	"github.com/servicescale/kubectl-servicescale/test/internal/rig"
)

func TestAnAuditLogShowsWhoMovedTheBoundsAtEachLevel(t *testing.T) {
	withBodies := []string{
		"HPA sizer maximum 10 -> 3 by admin as oncall with kubectl patch",
		"8 -> 3 by admin as oncall with kubectl patch, through HPA sizer (maximum 10 -> 3)",
	}
	for level, test := range map[string]struct {
		// Without bodies, only its name ties an HPA to its target.
		hpa  string
		want []string
	}{
		"metadata": {"web", []string{
			"HPA web written by admin as oncall with kubectl patch (possibly no change)",
			"? -> ? by admin as oncall with kubectl (inferred), through HPA web",
		}},
		"request":         {"sizer", withBodies},
		"requestresponse": {"sizer", withBodies},
	} {
		t.Run(level, func(t *testing.T) {
			t.Parallel()
			ns := plane.NamespaceNamed(t, level+"-bounds")
			ns.Deploy("web", 8)
			hpa := rig.HPA("web", 2, 10)
			hpa.Name = test.hpa
			ns.Create(hpa)
			patch := []string{"patch", "hpa/" + test.hpa, "-p", `{"spec":{"maxReplicas":3}}`, "--as=oncall", "--as-group=system:masters"}
			ns.Kubectl(append(patch, "--dry-run=server")...).WantExit(0)
			ns.Kubectl(patch...).WantExit(0)
			ns.WaitReplicas(web, 3)

			for _, name := range []string{"web", "hpa " + test.hpa} {
				var got []string
				rig.Eventually(t, func() error {
					got = nil
					result := ns.Do("history " + name + " -n " + ns.Name + " -o json --audit-log " + plane.AuditLog())
					for _, e := range entriesOf(t, result) {
						if e.Type != history.TypeCreated {
							got = append(got, render.DescribeChange(e))
						}
					}
					if len(got) < len(test.want) {
						return errors.New("the log has only " + strings.Join(got, ", "))
					}
					return nil
				})
				rig.WantEqual(t, "changes of "+name, got, test.want)
			}
		})
	}
}
