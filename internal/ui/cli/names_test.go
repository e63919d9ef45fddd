package cli

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/servicescale/kubectl-servicescale/pkg/snapshot"
)

func TestParseNames(t *testing.T) {
	for name, tc := range map[string]struct {
		args      []string
		want      []snapshot.Name
		isRefused bool
	}{
		"nothing":           {},
		"bare names":        {args: []string{"web", "db"}, want: []snapshot.Name{{Name: "web"}, {Name: "db"}}},
		"a type with each":  {args: []string{"sts/db", "web"}, want: []snapshot.Name{{Type: "sts", Name: "db"}, {Name: "web"}}},
		"a type alone":      {args: []string{"deploy"}, want: []snapshot.Name{{Type: "deploy"}}},
		"a type and a name": {args: []string{"deploy", "web"}, want: []snapshot.Name{{Type: "deploy", Name: "web"}}},
		"two types and a name": {
			args: []string{"deploy,sts", "web"},
			want: []snapshot.Name{{Type: "deploy", Name: "web"}, {Type: "sts", Name: "web"}},
		},
		"a custom type is first taken for a name": {args: []string{"widget", "web"}, want: []snapshot.Name{{Name: "widget"}, {Name: "web"}}},

		"an unset variable":       {args: []string{"deploy", ""}, isRefused: true},
		"a type twice":            {args: []string{"deploy", "deploy/web"}, isRefused: true},
		"no name after the slash": {args: []string{"deploy/"}, isRefused: true},
		"no type before it":       {args: []string{"/web"}, isRefused: true},
		"a namespace in the name": {args: []string{"shop/deploy/web"}, isRefused: true},
	} {
		t.Run(name, func(t *testing.T) {
			got, err := parseNames(tc.args)
			if isRefused := err != nil; isRefused != tc.isRefused {
				t.Fatalf("got error %v, want refused: %t", err, tc.isRefused)
			}
			if diff := cmp.Diff(tc.want, got); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestBareNamesAreReadAgainAsATypeAndNames(t *testing.T) {
	for line, want := range map[string][]snapshot.Name{
		"widget web db":  {{Type: "widget", Name: "web"}, {Type: "widget", Name: "db"}},
		"widget":         nil,
		"widget sts/web": nil,
	} {
		t.Run(line, func(t *testing.T) {
			names, err := parseNames(strings.Fields(line))
			if err != nil {
				t.Fatal(err)
			}
			if diff := cmp.Diff(want, asTypeAndNames(names)); diff != "" {
				t.Error(diff)
			}
		})
	}
}
