package plan

import (
	"errors"
	"slices"
	"testing"
)

func TestAResultSaysEachThingOnce(t *testing.T) {
	var r Result
	r.Note("saved")
	r.Note("")
	r.Note("saved")
	r.Warn("a", "", "b", "a")
	r.Fail(errors.New("lost"))
	if len(r.Notes) != 1 || r.Summary() != "saved. Lost" {
		t.Errorf("got the notes %q and the message %q", r.Notes, r.Summary())
	}
	if want := []string{"a", "b"}; !slices.Equal(r.Warnings, want) {
		t.Errorf("got the warnings %q, want %q", r.Warnings, want)
	}
}

func TestCopiesOfAResultDoNotShareNewNotes(t *testing.T) {
	original := Result{Notes: make([]string, 0, 4)}
	first, second := original, original
	first.Note("first")
	second.Note("second")
	if first.Summary() != "first" {
		t.Errorf("the first copy says %q", first.Summary())
	}
}
