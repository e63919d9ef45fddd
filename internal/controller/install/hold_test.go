package install

import (
	"testing"

	registrationv1 "k8s.io/api/admissionregistration/v1"
	registrationv1beta1 "k8s.io/api/admissionregistration/v1beta1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer"
)

// No test cluster serves the v1 form, so this is all that checks it.
func TestTheHoldFitsTheTypesOfEachVersion(t *testing.T) {
	scheme := runtime.NewScheme()
	types := runtime.NewSchemeBuilder(registrationv1.AddToScheme, registrationv1beta1.AddToScheme)
	if err := types.AddToScheme(scheme); err != nil {
		t.Fatal(err)
	}
	decoder := serializer.NewCodecFactory(scheme, serializer.EnableStrict).UniversalDeserializer()
	for _, hold := range []Hold{HoldV1, HoldV1Beta1} {
		manifests, err := hold.Manifests()
		if err != nil {
			t.Fatal(err)
		}
		if got := manifests[0].GroupVersionKind().Version; got != string(hold) {
			t.Errorf("the policy for %s is written in %s", hold, got)
		}
		for _, m := range manifests {
			data, err := m.MarshalJSON()
			if err != nil {
				t.Fatal(err)
			}
			if _, _, err := decoder.Decode(data, nil, nil); err != nil {
				t.Errorf("%s for %s: %v", m, hold, err)
			}
		}
	}
}
