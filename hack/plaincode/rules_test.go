package main

import (
	"go/parser"
	"go/token"
	"slices"
	"testing"
)

func TestRules(t *testing.T) {
	for _, c := range []struct {
		statement string
		want      []string
	}{
		{"if err := f(); err != nil {}", nil},
		{"if value, ok := m[key]; ok {}", nil},
		{"switch n := f(); { case n > 0: }", nil},
		{"switch n := f(); n {}", nil},
		{"if n = f(); n > 0 {}", []string{adviceHeader}},
		{"if n++; n > 0 {}", []string{adviceHeader}},
		{"if n := f(); other {}", []string{adviceHeader}},
		{"switch n := f(); { case other: }", []string{adviceHeader}},

		{"_ = a && b && c && d && e", nil},
		{"_ = a && (b || c)", nil},
		{"_ = a && b || f(c && d || e)", nil},
		{"_ = a && b || c && d", []string{adviceCondition}},
		{"_ = a && b && c && !(d || e)", []string{adviceCondition}},

		{"a, b = b, a", nil},
		{"value, err := f()", nil},
		{"from, to := old.Replicas, 0", nil},
		{"a, b := f(), 0", []string{adviceAssignment}},
		{"a, b, c := 1, 2, 3", []string{adviceAssignment}},
		{"if a, b := f(), g(); a == b {}", []string{adviceAssignment}},
	} {
		t.Run(c.statement, func(t *testing.T) {
			file, err := parser.ParseFile(token.NewFileSet(), "", "package p; func _() {"+c.statement+"}", 0)
			if err != nil {
				t.Fatal(err)
			}
			var got []string
			for _, problem := range check(file) {
				got = append(got, problem.advice)
			}
			if !slices.Equal(got, c.want) {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}
