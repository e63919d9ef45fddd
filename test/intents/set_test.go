package intents

import (
	gocmp "cmp"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
	"github.com/servicescale/kubectl-servicescale/pkg/apply"
	"github.com/servicescale/kubectl-servicescale/pkg/snapshot"
	"github.com/servicescale/kubectl-servicescale/test/internal/faultproxy"
	"github.com/servicescale/kubectl-servicescale/test/internal/rig"
)

func TestDesignTable(t *testing.T) {
	ns := cluster.Parallel(t)
	// A CloneSet's stand-in makes no pods, so large counts cost nothing.
	const failover = "steady: {replicas: 10}, failover: {percent: 200}, "
	cases := []struct {
		intents string
		want    int32
	}{
		{"steady: {replicas: 10}, failover: {percent: 150}", 15},
		{"steady: {replicas: 5}, shed: {percent: 25}", 2},
		{failover + "autoscaler: {replicas: 14}", 20},
		{failover + "autoscaler: {replicas: 24}", 24},
		{"steady: {replicas: 10}, event: {atLeast: 30}, budget: {atMost: 12}", 12},
		{"steady: {replicas: 10}, event: {atLeast: 30, priority: 5}, budget: {atMost: 12}", 30},
		{failover + "oncall: {replicas: 3, priority: 100}", 3},
		{"autoscaler: {replicas: 8}, failover: {percent: 200}", 8},
	}
	var manifests []string
	for i, c := range cases {
		name := fmt.Sprint("row", i)
		ns.Create(rig.CloneSet("v1beta1", name, 1))
		retarget := strings.NewReplacer("apps/v1", "apps.kruise.io/v1beta1", "Deployment", "CloneSet", "web", name)
		manifests = append(manifests, retarget.Replace(manifest(name, "intents: {"+c.intents+"}")))
	}
	ns.WithStdin(strings.Join(manifests, "---\n")).Do("apply -f -").WantExit(0)
	for i, c := range cases {
		ns.WantReplicas(fmt.Sprint("cloneset/row", i), c.want)
	}
}

func TestEveryKind(t *testing.T) {
	t.Parallel()
	partitioned := func(version string, path ...string) runtime.Object {
		object := rig.CloneSet(version, "web", 2)
		rig.Check(t, unstructured.SetNestedField(object.Object, int64(1), append([]string{"spec", "updateStrategy"}, path...)...))
		return object
	}
	for name, object := range map[string]runtime.Object{
		"deployment":            rig.Deployment("web", 2),
		"statefulset":           rig.StatefulSet("web", 2),
		"replicaset":            rig.ReplicaSet("web", 2),
		"replicationcontroller": rig.ReplicationController("web", 2),
		"cloneset v1alpha1":     partitioned("v1alpha1", "partition"),
		"cloneset v1beta1":      partitioned("v1beta1", "rollingUpdate", "partition"),
		"rollout":               rig.Rollout("web", 2),
	} {
		t.Run(name, func(t *testing.T) {
			ns := cluster.Parallel(t)
			ref := strings.Fields(name)[0] + "/web"
			ns.Create(object)
			ns.WaitReady(ref, 2)
			spec := rig.Get[unstructured.Unstructured](ns, ref).Object["spec"]
			pods := podUIDs(ns)
			user, proxy := ns.Proxied()
			user.Do("adopt " + ref).WantExit(0)
			if diff := cmp.Diff(pods, podUIDs(ns)); diff != "" {
				t.Errorf("adoption changed pods:\n%s", diff)
			}
			from := int32(2)
			for _, step := range []struct {
				line string
				to   int32
			}{{"set web --intent f --percent 150", 3}, {"set web --intent f --percent 0", 0}, {"unset web --intent f", 2}} {
				wantChange(t, user.Change(0, step.line+" --wait"), apply.Scaled, from, step.to)
				ns.WantReplicas(ref, step.to)
				wantStatus(t, ns, "web", v1alpha1.WorkflowSucceeded, "Ready")
				from = step.to
			}
			if diff := cmp.Diff(spec, rig.Get[unstructured.Unstructured](ns, ref).Object["spec"]); diff != "" {
				t.Errorf("the spec did not come back:\n%s", diff)
			}
			for _, write := range proxy.Log(faultproxy.On("patch", "clonesets")) {
				if !strings.Contains(write.Path, "/v1beta1/") {
					t.Errorf("%s could drop the fields of the newer version", write.Path)
				}
			}

			// status.replicas follows the target's own counter, which may lag its pods.
			ns.WaitReady(ref, 2)
			user.Do("apply").WantExit(0)
			proxy.ResetLog()
			user.WantChange(0, "apply", apply.Unchanged, 2, 2)
			rig.WantNoWrites(t, proxy)
		})
	}
}

func TestCloneSetOnAClusterWithOnlyTheOlderVersion(t *testing.T) {
	ns := cluster.Parallel(t)
	ns.Create(rig.CloneSet("v1alpha1", "web", 1))
	user, proxy := ns.Proxied()
	proxy.Hook(func(r *faultproxy.Request) bool { return strings.Contains(r.Path, "kruise.io/v1beta1") },
		func(*faultproxy.Request, faultproxy.Next) (*http.Response, error) {
			body := `{"kind":"Status","apiVersion":"v1","status":"Failure","reason":"NotFound","code":404}`
			return &http.Response{
				StatusCode: http.StatusNotFound, Header: http.Header{"Content-Type": {"application/json"}}, Body: io.NopCloser(strings.NewReader(body)),
			}, nil
		})
	user.Do("adopt web").WantExit(0)
	user.WantChange(0, "set web --pin 2 --wait", apply.Scaled, 1, 2)
	ns.WantReplicas("cloneset/web", 2)
}

func TestSetReplacesAnIntentWholeAndRecordsItsWriter(t *testing.T) {
	ns := adopted(t, 2)
	ns.HoldLease()
	ns.Do("set web --intent failover --percent 200 --for 1h --reason west").WantExit(0).WantStdout("200%", "= 4", "west")
	// The field manager stands in where the server names no author.
	author := ns.ServiceScale("web").Spec.Intents["steady"].Author
	ns.Do("explain web").WantExit(0).WantStdout(gocmp.Or(author, "servicescale-steady"), gocmp.Or(author, "servicescale-failover"), "expires in")
	rig.WantIn(t, fmt.Sprint(ns.ServiceScale("web").ManagedFields), "servicescale-steady", "servicescale-failover")

	ns.Do("set web --intent failover --add 1 --field-manager pager").WantExit(0)
	if diff := cmp.Diff(v1alpha1.Intent{Add: new(int32(1)), Author: author}, ns.ServiceScale("web").Spec.Intents["failover"]); diff != "" {
		t.Errorf("something of the old intent is left:\n%s", diff)
	}
	ns.Do("explain web").WantExit(0).WantStdout("pager")
	if diff := cmp.Diff([]string{"Scaled deployment/web from 2 to 4", "Scaled deployment/web from 4 to 3"}, eventMessages(t, ns, "Scaled")); diff != "" {
		t.Errorf("events:\n%s", diff)
	}

	user, proxy := ns.Proxied()
	user.Do("set web --intent other --replicas 5").WantExit(2).WantStderr("tie", "--pin 5")
	user.Do("set web --intent huge --percent 2000000000").WantExit(2).WantStderr("150000")
	user.Do("set web --intent steady --at-least 5").WantExit(2).WantStderr("only baseline")
	rig.WantNoWrites(t, proxy)

	// An unset that was cut short after its first write is finished by the next.
	ns.Do("unset web --intent failover --reconcile=false").WantExit(0)
	ns.WantChange(0, "unset web --intent failover", apply.Scaled, 3, 2)
}

func TestSuspendAndResume(t *testing.T) {
	ns := adopted(t, 1)
	ns.WantChange(0, "suspend web", apply.Unchanged, 1, 1)
	ns.Do("set web --intent more --add 2").WantExit(1).WantStdout("the intent is saved", "servicescale resume")
	ns.Do("wait web").WantExit(1).WantStdout("suspended")
	ns.WantReplicas(web, 1)
	wantStatus(t, ns, "web", v1alpha1.WorkflowFailed, "Suspended")
	ns.WantChange(0, "resume web --wait", apply.Scaled, 1, 3)
	if diff := cmp.Diff([]string{"Scaled deployment/web from 1 to 3"}, eventMessages(t, ns, "Scaled")); diff != "" {
		t.Errorf("events:\n%s", diff)
	}
}

func TestExpiryGoesByTheServersClock(t *testing.T) {
	ns := adopted(t, 1)
	holdLease(ns)
	behind, proxy := ns.Proxied()
	proxy.Hook(faultproxy.Any, faultproxy.SkewDate(-5*time.Hour))

	// By this machine's clock, the intent ends four hours before it is written.
	if result := behind.Do("set web --intent more --add 1 --for 1h").WantExit(0); result.Stderr != "" {
		t.Errorf("a controller holds the Lease, and yet: %s", result.Stderr)
	}
	if left := time.Until(ns.ServiceScale("web").Spec.Intents["more"].ExpiresAt.Time); (left + 4*time.Hour).Abs() > 10*time.Minute {
		t.Fatalf("the intent expires in %s by the local clock, want -4h", left)
	}
	behind.WantChange(0, "apply web", apply.Unchanged, 2, 2)

	// The status says Succeeded for this very generation, and must not be believed.
	behind.Do("apply web --wait").WantExit(0)
	ns.Do("wait web --timeout 0").WantExit(1).WantStdout("its intents give 1")
	ns.WantChange(0, "apply web", apply.Scaled, 2, 1)
}

func TestSomeoneWhoMayOnlyWriteIntents(t *testing.T) {
	t.Parallel()
	for name, readable := range map[string]string{"reads workloads": "servicescales,deployments,replicasets", "reads nothing else": "servicescales"} {
		t.Run(name, func(t *testing.T) {
			ns := adopted(t, 1)
			user := ns.Restricted(rig.Allow("get,list", readable), rig.Allow("patch", "servicescales"))
			c := user.Change(0, "set web --intent more --add 1")
			if c.Outcome != apply.Deferred || !strings.Contains(c.Message, "the intent is saved and awaits the controller") {
				t.Errorf("got %s: %s", c.Outcome, c.Message)
			}
			ns.WantReplicas(web, 1)
			user.Do("set web --intent more --add 1 --wait --timeout 0").WantExit(1)
			user.Do("apply web").WantExit(2).WantStderr("controller")

			ns.Do("apply web --wait").WantExit(0)
			user.Do("wait web --intent more").WantExit(0)
		})
	}
}

func TestApplyKeepsWhatItsFileLeavesOut(t *testing.T) {
	ns := cluster.Parallel(t)
	ns.Deploy("web", 1)
	user, proxy := ns.Proxied()
	applyFile := func(spec string) apply.Change {
		return user.WithStdin(manifest("web", spec)).Change(0, "apply -f -")
	}
	wantChange(t, applyFile("maxReplicas: 9, intents: {steady: {replicas: 2}, autoscaler: {replicas: 1}}"), apply.Scaled, 1, 2)
	ns.Do("set web --intent failover --percent 200").WantExit(0)
	ns.Scale("servicescale/web", 2)

	proxy.ResetLog()
	wantChange(t, applyFile("intents: {steady: {replicas: 1}, spare: {add: 1}, autoscaler: {replicas: 7}}"), apply.Scaled, 4, 3)
	if patches := proxy.Log(faultproxy.On("patch", "servicescales")); len(patches) != 1 || patches[0].Query.Get("fieldManager") != "servicescale-apply" {
		t.Errorf("want one patch, so that no controller acts on half of the file:\n%s", patches)
	}
	before := ns.ServiceScale("web")
	wantChange(t, applyFile("intents: {}"), apply.Unchanged, 3, 3)
	wantIntents(t, ns, "autoscaler", "failover", "spare", "steady")
	if after := ns.ServiceScale("web"); after.Generation != before.Generation || *after.Spec.MaxReplicas != 9 || *after.Spec.Intents["autoscaler"].Replicas != 2 {
		t.Errorf("got generation %d after %d, with %+v", after.Generation, before.Generation, after.Spec)
	}

	proxy.ResetLog()
	good := manifest("web", "intents: {steady: {replicas: 3}}") + "---\n"
	for bad, cause := range map[string]string{
		manifest("web", "intents: {a: {percent: 200%}}"):                                 "whole number",
		strings.Replace(manifest("b", ""), "kind: ServiceScale", "kind: ServiceScal", 1): "its kind must be ServiceScale",
		manifest("web", `intents: {a: {add: 1, expiresAt: "0001-01-01T00:00:00Z"}}`):     "year 1",
	} {
		user.WithStdin(good + bad).Do("apply -f -").WantExit(2).WantStderr(cause)
	}
	rig.WantNoWrites(t, proxy)
}

func TestDryRunsWriteAndClaimNothing(t *testing.T) {
	ns := adopted(t, 1)
	ns.Deploy("api", 1)
	ns.Create(rig.Deployment("search", 1), rig.HPA("search", 1, 3), rig.Deployment("idle", 0))
	ns.Do("adopt idle").WantExit(0)
	ns.Do("suspend idle").WantExit(0)
	ns.Do("set web --intent more --add 1 --reconcile=false").WantExit(0)
	state := func() (parts []any) {
		for _, kind := range []string{"servicescale", "deployment", "hpa"} {
			list, err := ns.Resource(kind).List(t.Context(), metav1.ListOptions{})
			rig.Check(t, err)
			for _, item := range list.Items {
				parts = append(parts, item.Object["spec"], item.GetAnnotations()[v1alpha1.GenerationAnnotation])
			}
		}
		return append(parts, ns.ServiceScale("web").Status, eventMessages(t, ns, "Scaled"))
	}
	before := state()
	user, proxy := ns.Proxied()
	user = user.WithStdin(manifest("web", "intents: {steady: {replicas: 3}}") + "---\n" +
		strings.ReplaceAll(manifest("api", "intents: {steady: {replicas: 3}}"), "web", "api"))
	claim := regexp.MustCompile(`Scaled|Deferred|is saved|now targets|(?m)^ *(adopted|released|suspended)`)
	for _, mode := range []string{"client", "server"} {
		for _, line := range []string{
			"adopt api", "adopt search --autoscaler", "release web", "set web --pin 3", "set web --pin 3 --reconcile=false",
			"unset web --intent more", "suspend web", "resume idle", "apply web", "apply -f -",
		} {
			if result := user.Do(line + " --dry-run=" + mode).WantExit(0).WantStdout("Planned"); claim.MatchString(result.Stdout) {
				t.Errorf("a dry run claims that something happened:\n%s", result)
			}
		}
		if mode == "client" {
			rig.WantNoWrites(t, proxy)
		}
	}
	if len(proxy.Log(faultproxy.On("patch", "deployments"))) == 0 {
		t.Error("the server was never asked to check a resize")
	}
	if diff := cmp.Diff(before, state()); diff != "" {
		t.Errorf("a dry run changed something:\n%s", diff)
	}
}

// The controller and a failover pay this for each of thousands of workloads.
func TestSetWithNoWaitTakesTwoRequests(t *testing.T) {
	ns := adopted(t, 1)
	ns.WaitObserved("web")
	_, proxy := ns.Proxied()
	c, err := snapshot.NewCluster(proxy.Config(), snapshot.ClusterOptions{})
	rig.Check(t, err)
	snap, err := snapshot.Load(t.Context(), c, snapshot.Options{Namespace: ns.Name})
	rig.Check(t, err)
	// A connection asks once who the caller is.
	apply.Set(t.Context(), c, snap, snap.Workloads()[0], "more", v1alpha1.Intent{Add: new(int32(1))}, apply.Options{DryRun: apply.DryRunServer})
	proxy.ResetLog()
	var opts apply.Options
	opts.Internal.NoWait = true
	change := apply.Set(t.Context(), c, snap, snap.Workloads()[0], "more", v1alpha1.Intent{Add: new(int32(1))}, opts)
	wantChange(t, change, apply.Scaled, 1, 2)
	if requests := proxy.Log(faultproxy.Any); len(requests) != 2 {
		t.Errorf("want two requests, got:\n%s", requests)
	}
}
