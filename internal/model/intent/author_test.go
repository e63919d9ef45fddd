package intent

import (
	"testing"

	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

func TestSignedKeepsTheAuthorOfAnUnchangedIntent(t *testing.T) {
	stored := parse(t, "intents: {same: {add: 1, author: ana}, changed: {add: 1, author: ana}}").Intents
	sent := parse(t, "intents: {same: {add: 1}, changed: {add: 2}, added: {add: 1}, autoscaler: {replicas: 3}}").Intents
	signed := Signed(sent, stored, func() string { return "bo" })
	for name, want := range map[string]string{"same": "ana", "changed": "bo", "added": "bo", "autoscaler": ""} {
		if got := signed[name].Author; got != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}

func TestAnotherAuthorAloneMakesNoNewGeneration(t *testing.T) {
	stored := parse(t, "intents: {a: {add: 1, author: ana}}")
	if Set("a", v1alpha1.Intent{Add: new(int32(1))}).Changes(stored) {
		t.Error("the same intent is a change")
	}
	if !Set("a", v1alpha1.Intent{Add: new(int32(2))}).Changes(stored) {
		t.Error("another number is no change")
	}
}

func TestDescribeWriterNamesAnotherTool(t *testing.T) {
	for _, c := range []struct{ manager, author, want string }{
		{manager: "servicescale-sale", author: "ana", want: "ana"},
		{author: "ana", want: "ana"},
		{manager: "helm", want: "helm"},
		{manager: "helm", author: "ana", want: "helm (author ana)"},
	} {
		if got := DescribeWriter(c.manager, c.author); got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}
