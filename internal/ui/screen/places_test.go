package screen

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/charmbracelet/x/ansi"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/servicescale/kubectl-servicescale/internal/decide/writer"
	"github.com/servicescale/kubectl-servicescale/internal/history"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
	"github.com/servicescale/kubectl-servicescale/pkg/inspect"
)

// scene builds the entries of a watch, all at one time.
type scene struct {
	entries   []*history.Entry
	connected []string
}

var sceneTime = time.Date(2030, 1, 1, 3, 0, 0, 0, time.UTC)

// deployment adds a healthy Deployment of 3 that has just been scaled, and returns its report to be changed.
func (s *scene) deployment(context, namespace, name string) *inspect.Report {
	if !sets.New(s.connected...).Has(context) {
		s.connected = append(s.connected, context)
		connection := &history.Entry{Time: history.Time{Time: sceneTime}, Type: history.TypeConnection, Context: context, Status: history.StatusLive}
		s.entries = append(s.entries, connection)
	}
	report := &inspect.Report{
		Subject: inspect.Subject{
			Context:  context,
			Metadata: inspect.Metadata{Namespace: namespace, Name: name},
			Target:   v1alpha1.TargetRef{APIVersion: "apps/v1", Kind: "Deployment", Name: name},
		},
		Summary:    "It is set to 3 replicas.",
		Replicas:   inspect.Replicas{Spec: 3, Current: 3, Ready: new(int32(3))},
		LastWriter: inspect.Writer{Basis: inspect.BasisRecorded, Name: "kubectl apply"},
	}
	state := history.NewEntry(history.TypeState, report.Subject, sceneTime)
	state.Report = report
	scaled := history.NewEntry(history.TypeScaled, report.Subject, sceneTime)
	scaled.From = new(int32(2))
	scaled.To = new(int32(3))
	scaled.Writer = &writer.Writer{Basis: writer.Recorded, Name: "kubectl apply"}
	s.entries = append(s.entries, state, scaled)
	return report
}

// user returns someone who watches the scene live.
func (s *scene) user(screen size) *user { return liveUser(PlayerAtEnd(s.entries), screen).at(0) }

func hundredContexts() []string {
	var contexts []string
	for _, region := range []string{"us-east-1", "us-east-2", "us-west-2", "eu-west-1", "ap-southeast-2"} {
		for i := range 20 {
			contexts = append(contexts, eksContext(region, fmt.Sprint(111122223333+i%3), fmt.Sprint("prod-", i)))
		}
	}
	return contexts
}

func TestNoTwoWorkloadsAreShownAlike(t *testing.T) {
	for name, contexts := range map[string][]string{
		"plain":     {"prod-east", "prod-west"},
		"GKE":       {"gke_acme-prod_us-central1-a_shop", "gke_acme-prod_us-central1-b_shop"},
		"a hundred": hundredContexts(),
	} {
		var s scene
		for _, context := range contexts {
			s.deployment(context, "team-payments-production", "checkout-orders-queue-consumer")
			s.deployment(context, "team-payments-production", "checkout-refund-queue-consumer")
			s.deployment(context, "team-pricing-production", "checkout-orders-queue-consumer")
		}
		for _, width := range []int{40, 60, 80, 120} {
			u := s.user(size{width: width, height: 400})
			rows := u.fleet.table()[tableTitleHeight:]
			var titles []string
			for _, row := range u.fleet.rows {
				titles = append(titles, clip(u.names.title(row.Key, roomInRule("", width)), roomInRule("", width)))
			}
			for _, lines := range [][]string{rows, titles, u.fleet.changes(len(rows))} {
				seen := sets.New[string]()
				for _, line := range lines {
					line = strings.Replace(ansi.Strip(clip(line, width)), "›", " ", 1)
					if seen.Has(line) {
						t.Errorf("%s at a width of %d shows twice: %s", name, width, line)
					}
					seen.Insert(line)
				}
			}
			if heading := ansi.Strip(u.fleet.table()[1]); ansi.StringWidth(heading) > width || !strings.Contains(heading, "FINDING") {
				t.Errorf("%s at a width of %d has no room for findings: %s", name, width, heading)
			}
		}
	}
}

func TestEveryDialogNamesTheClusterInFull(t *testing.T) {
	context := eksContext("ap-southeast-2", "111122223333", "production-blue")
	var s scene
	s.deployment(context, "team-payments-production", "web").ServiceScale = &inspect.ServiceScale{Name: "web"}
	for _, key := range "UHsu" {
		shown := s.user(ordinaryScreen).press(string(key)).screen()
		if !strings.Contains(shown, "Cluster "+context) || !strings.Contains(shown, "Namespace team-payments-production") {
			t.Errorf("key %c:\n%s", key, shown)
		}
	}
}
