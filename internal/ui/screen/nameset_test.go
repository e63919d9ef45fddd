package screen

import (
	"fmt"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"
	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/util/sets"
	"pgregory.net/rapid"
)

func eksContext(region, account, name string) string {
	return fmt.Sprintf("arn:aws:eks:%s:%s:cluster/%s", region, account, name)
}

func TestAShortenedNameKeepsWhatSetsItApart(t *testing.T) {
	const account, otherAccount = "111122223333", "444455556666"
	for name, tc := range map[string]struct {
		names []string
		width int
		want  []string
	}{
		"names that fit":  {[]string{"prod-east", "prod-west"}, 9, []string{"prod-east", "prod-west"}},
		"a shared start":  {[]string{"prod-east", "prod-west"}, 7, []string{"…east", "…west"}},
		"a shared end":    {[]string{"east.k8s.example.com", "west.k8s.example.com"}, 7, []string{"east…", "west…"}},
		"one in another":  {[]string{"production-east", "production-east-2"}, 8, []string{"pro…east", "…east-2"}},
		"no word to drop": {[]string{"clusternumber1", "clusternumber2"}, 8, []string{"cluste…1", "cluste…2"}},
		"two words that each say half": {
			[]string{"production-east", "production-west", "staging-east", "staging-west"}, 10,
			[]string{"produ…east", "produ…west", "stagi…east", "stagi…west"},
		},
		"EKS, by region": {
			[]string{eksContext("us-east-1", account, "prod"), eksContext("us-east-2", account, "prod")}, 10,
			[]string{"…east-1…", "…east-2…"},
		},
		"EKS, by name": {
			[]string{eksContext("us-east-1", account, "prod"), eksContext("us-east-1", otherAccount, "staging")}, 10,
			[]string{"…1…prod", "…1…staging"},
		},
		"EKS, by account alone": {
			[]string{eksContext("us-east-1", account, "main"), eksContext("us-east-1", otherAccount, "main")}, 10,
			[]string{"…11112222…", "…44445555…"},
		},
		"EKS, alone": {[]string{eksContext("us-east-1", account, "prod")}, 20, []string{"…us-east-1…prod"}},
		"GKE": {
			[]string{"gke_acme-prod_us-central1-a_shop", "gke_acme-prod_europe-west4-a_shop"}, 14,
			[]string{"…us-central1…", "…europe-west4…"},
		},
		"workloads that differ in the middle": {
			[]string{"checkout-orders-queue-consumer", "checkout-refund-queue-consumer", "recommendation-service"}, 14,
			[]string{"…orders-queue…", "…refund-queue…", "recomm…service"},
		},
		"nothing else helps": {[]string{"aaaaaaaa", "aaaaaaaaa"}, 5, []string{"aa…#1", "aa…#2"}},
	} {
		t.Run(name, func(t *testing.T) {
			set := newNameSet(sets.New(tc.names...))
			var got []string
			for _, name := range tc.names {
				got = append(got, set.shorten(name, tc.width))
			}
			if diff := cmp.Diff(tc.want, got); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestNoTwoNamesAreShortenedAlike(t *testing.T) {
	pieces := []string{"prod", "production", "east", "west", "1", "11", "2", "-", "-", ":", "/", "cluster", "111122223333", "世界", "#", "\x1b"}
	name := rapid.Map(rapid.SliceOfN(rapid.SampledFrom(pieces), 1, 9), func(parts []string) string { return strings.Join(parts, "") })
	rapid.Check(t, func(t *rapid.T) {
		names := sets.New(rapid.SliceOfN(name, 1, 100).Draw(t, "names")...)
		width := rapid.IntRange(narrowestName, 20).Draw(t, "width")
		set := newNameSet(names)
		nameOf := map[string]string{}
		for _, name := range sets.List(names) {
			short := set.shorten(name, width)
			if other, isTaken := nameOf[short]; isTaken || ansi.StringWidth(short) > width {
				t.Fatalf("%q became %q, which is too wide or stands for %q", name, short, other)
			}
			nameOf[short] = name
		}
	})
}
