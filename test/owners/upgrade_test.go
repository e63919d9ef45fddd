package owners

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
	"github.com/servicescale/kubectl-servicescale/pkg/apply"
	"github.com/servicescale/kubectl-servicescale/test/internal/rig"
)

// These files are never regenerated. Each is what an earlier build left in the middle of
// two failovers, first west and then peak:
//
//	Deployment   Own size   HPA       west   peak   Stored at
//	web          2                    200%   150%   6
//	raised       2                    200%   150%   9, by kubectl scale
//	batch        3                    0%     50%    0
//	api          2          2 to 4    200%   150%   6
//	search       8          4 to 10   50%    50%    2
//	worker       2          2 to 6    0%     50%    0
const (
	// storedWithMovedBounds has recorded steadies, and failovers' percentages in their reasons.
	storedWithMovedBounds = "../../compat/v1alpha1/failover-eef3f57.yaml"
	// storedWithRepointedHPAs has steadies with no reason, and HPAs that target their ServiceScales.
	storedWithRepointedHPAs = "../../compat/v1alpha1/failover-f23245e.yaml"
)

func TestStoredFailoversWithMovedBoundsFailBackWhole(t *testing.T) {
	afterUpgrade(t, storedWithMovedBounds, func(f *fixture) {
		api := f.about("deployment/api")
		search := f.about("deployment/search")
		worker := f.about("deployment/worker")

		f.failBackAllButRaised("west")
		f.waitCounts(map[string]int32{"web": 3, "batch": 2, "worker": 1})
		api.waitBounds(3, 4)
		search.waitBounds(4, 4)
		worker.waitBounds(1, 1)

		f.failBackAllButRaised("peak")
		f.wantAtRest(2)
		f.about("deployment/batch").wantAtRest(3)
		api.wantAtRest(4)
		api.waitBounds(2, 4)
		search.wantAtRest(4)
		search.waitBounds(4, 10)
		worker.wantAtRest(2)
		worker.waitBounds(2, 6)

		f.must("apply raised --overwrite")
		f.about("deployment/raised").wantAtRest(2)
	})
}

func TestStoredFailoversWithRepointedAutoscalersFailBackWhole(t *testing.T) {
	afterUpgrade(t, storedWithRepointedHPAs, func(f *fixture) {
		f.failBackAllButRaised("peak")
		f.waitCounts(map[string]int32{"web": 4, "batch": 0, "api": 4, "search": 4, "worker": 0})

		f.failBackAllButRaised("west")
		f.must("apply raised --overwrite")
		// Nothing says that these steadies were recorded, so they are held as stated ones.
		for name, count := range map[string]int32{"web": 2, "raised": 2, "batch": 3, "api": 2, "search": 8, "worker": 2} {
			f.about("deployment/" + name).wantHeld(count)
		}
	})
}

func TestStoredRaisedCountMayBeTakenBack(t *testing.T) {
	f := newFixture(t).about("deployment/raised")
	f.load(readDump(t, storedWithMovedBounds))
	f.wantWithheld(overwriteWithheld, 9)
	f.Scale(f.target, 6)
	f.wantHeld(6)
}

// afterUpgrade loads a file, checks that this build changes no count by itself, and runs a test.
func afterUpgrade(t *testing.T, path string, test func(*fixture)) {
	t.Parallel()
	for name, hasController := range map[string]bool{"commands": false, "controller": true} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			f.load(readDump(t, path))
			if hasController {
				f.startController()
				f.about("deployment/raised").wantWithheld(overwriteWithheld, 9)
			}
			f.waitCounts(map[string]int32{"web": 6, "raised": 9, "batch": 0, "api": 6, "search": 2, "worker": 0})
			test(f)
		})
	}
}

func (f *fixture) waitCounts(counts map[string]int32) {
	f.t.Helper()
	for name, count := range counts {
		f.WaitReplicas("deployment/"+name, count)
	}
}

// failBackAllButRaised runs a failback, which must withhold only the count that a person raised.
func (f *fixture) failBackAllButRaised(name string) {
	f.t.Helper()
	withheld := map[string]string{}
	for _, change := range rig.Items[apply.Change](f.Do(f.failback(name) + " -o json").WantExit(1)) {
		if change.Outcome != apply.Scaled && change.Outcome != apply.Unchanged {
			withheld[change.Target.Name] = change.Reason
		}
	}
	rig.WantEqual(f.t, "what the failback withheld", withheld, map[string]string{"raised": overwriteWithheld})
	f.WantReplicas("deployment/raised", 9)
}

// dump is the objects of a file from kubectl get.
type dump struct {
	deployments   []*appsv1.Deployment
	autoscalers   []*autoscalingv2.HorizontalPodAutoscaler
	serviceScales []*v1alpha1.ServiceScale
}

func readDump(t *testing.T, path string) (d dump) {
	t.Helper()
	data, err := os.ReadFile(path)
	rig.Check(t, err)
	var list struct{ Items []json.RawMessage }
	rig.Check(t, yaml.Unmarshal(data, &list))
	for _, item := range list.Items {
		switch decode[metav1.TypeMeta](t, item).Kind {
		case "Deployment":
			d.deployments = append(d.deployments, decode[appsv1.Deployment](t, item))
		case "HorizontalPodAutoscaler":
			d.autoscalers = append(d.autoscalers, decode[autoscalingv2.HorizontalPodAutoscaler](t, item))
		default:
			d.serviceScales = append(d.serviceScales, decode[v1alpha1.ServiceScale](t, item))
		}
	}
	return d
}

func decode[T any](t *testing.T, data []byte) *T {
	t.Helper()
	var object T
	rig.Check(t, json.Unmarshal(data, &object))
	return &object
}

// load creates the objects so that they pass for the same ones, and not for a restored backup.
// Their annotations name the new uids, and their managedFields are as they were stored.
func (f *fixture) load(d dump) {
	f.t.Helper()
	for _, stored := range d.deployments {
		f.Create(&appsv1.Deployment{ObjectMeta: metav1.ObjectMeta{Name: stored.Name, Labels: stored.Labels}, Spec: stored.Spec})
	}
	var oldAndNewUIDs []string
	for _, stored := range d.serviceScales {
		f.loadServiceScale(stored)
		oldAndNewUIDs = append(oldAndNewUIDs, string(stored.UID), string(f.ServiceScale(stored.Name).UID))
	}
	uids := strings.NewReplacer(oldAndNewUIDs...)
	loadMetadata := func(ref string, stored *metav1.ObjectMeta) {
		f.Patch(ref, uids.Replace(`{"metadata":{"annotations":`+toJSON(f.t, stored.Annotations)+`}}`))
		f.setManagedFields(ref, stored.ManagedFields)
	}
	for _, stored := range d.deployments {
		loadMetadata("deployment/"+stored.Name, &stored.ObjectMeta)
	}
	for _, stored := range d.autoscalers {
		f.Create(&autoscalingv2.HorizontalPodAutoscaler{ObjectMeta: metav1.ObjectMeta{Name: stored.Name}, Spec: stored.Spec})
		loadMetadata("hpa/"+stored.Name, &stored.ObjectMeta)
	}
}

// loadServiceScale also gives it its stored generation and status, which the annotations refer to.
func (f *fixture) loadServiceScale(stored *v1alpha1.ServiceScale) {
	f.t.Helper()
	ref := "servicescale/" + stored.Name
	created := &v1alpha1.ServiceScale{TypeMeta: stored.TypeMeta, ObjectMeta: restorable(&stored.ObjectMeta), Spec: stored.Spec}
	// Only a change of the spec raises the generation, so a minimum is changed and at last removed.
	created.Spec.MinReplicas = new(int32(1))
	f.Create(created)
	for generation := int64(2); generation < stored.Generation; generation++ {
		f.Patch(ref, fmt.Sprintf(`{"spec":{"minReplicas":%d}}`, generation))
	}
	f.Patch(ref, `{"spec":{"minReplicas":null}}`)
	f.Patch(ref, `{"status":`+toJSON(f.t, stored.Status)+`}`, "status")
	f.setManagedFields(ref, stored.ManagedFields)

	loaded := f.ServiceScale(stored.Name)
	rig.WantEqual(f.t, "the loaded generation", loaded.Generation, stored.Generation)
	rig.WantEqual(f.t, "the loaded spec", loaded.Spec, stored.Spec)
}
