package text

import "testing"

func TestServerHasNoCredentials(t *testing.T) {
	for address, want := range map[string]string{
		"https://east.example:6443/k8s":         "https://east.example:6443/k8s",
		"https://app:hun@ter2@east.example":     "https://east.example",
		"https://proxy/clusters/admin@prod":     "https://proxy/clusters/admin@prod",
		"https://app:hun/ter2@east.example":     "https://east.example",
		"app:hunter2@east.example:6443":         "east.example:6443",
		"https://east.example/k8s?token=hunter": "https://east.example/k8s",
	} {
		if got := Server(address); got != want {
			t.Errorf("%s: got %s, want %s", address, got, want)
		}
	}
}

func TestSentencesKeepNamesAsTheyAreTyped(t *testing.T) {
	got := Sentences("", "it is set to 3", "deployment/web waits", "", "kubectl apply resets it", "web-0 is left", "then, run apply")
	const want = "it is set to 3. deployment/web waits. kubectl apply resets it. web-0 is left. Then, run apply"
	if got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
