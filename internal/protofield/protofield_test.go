package protofield

import (
	"errors"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// Encoded fields, each a tag and a value.
const (
	number1 = "\x08\x07"
	text2   = "\x12\x03web"
	again2  = "\x12\x02db"
	fixed3  = "\x1d\x01\x00\x00\x00"
	// text17 has a tag of two bytes.
	text17 = "\x8a\x01\x01x"
)

func TestEach(t *testing.T) {
	for name, test := range map[string]struct {
		message string
		want    []Field
		fails   bool
	}{
		"an empty message": {},
		"only a field with a length has a value": {
			message: number1 + text2 + fixed3,
			want: []Field{
				{Number: 1, Start: 0, End: 2},
				{Number: 2, Value: []byte("web"), Start: 2, End: 7},
				{Number: 3, Start: 7, End: 12},
			},
		},
		"a long tag": {
			message: text17,
			want:    []Field{{Number: 17, Value: []byte("x"), End: 4}},
		},
		"a value that is cut short": {
			message: number1 + text2[:3],
			want:    []Field{{Number: 1, End: 2}},
			fails:   true,
		},
		"a tag that is cut short": {message: text17[:1], fails: true},
		"the field number 0":      {message: "\x00\x01", fails: true},
	} {
		t.Run(name, func(t *testing.T) {
			var visited []Field
			err := Each([]byte(test.message), func(field Field) error {
				visited = append(visited, field)
				return nil
			})
			if (err != nil) != test.fails {
				t.Errorf("got the error %v", err)
			}
			if diff := cmp.Diff(test.want, visited); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
		})
	}
}

func TestEachStopsAtTheVisitorsError(t *testing.T) {
	stop := errors.New("stop")
	visits := 0
	err := Each([]byte(number1+text2), func(Field) error {
		visits++
		return stop
	})
	if !errors.Is(err, stop) || visits != 1 {
		t.Errorf("got %d visits and the error %v", visits, err)
	}
}

func TestFind(t *testing.T) {
	for name, test := range map[string]struct {
		message string
		want    Field
		fails   bool
	}{
		"present":   {message: number1 + text2, want: Field{Number: 2, Value: []byte("web"), Start: 2, End: 7}},
		"repeated":  {message: text2 + again2, want: Field{Number: 2, Value: []byte("db"), Start: 5, End: 9}},
		"missing":   {message: number1},
		"malformed": {message: text2[:3], fails: true},
	} {
		t.Run(name, func(t *testing.T) {
			got, err := Find([]byte(test.message), 2)
			if (err != nil) != test.fails {
				t.Errorf("got the error %v", err)
			}
			if diff := cmp.Diff(test.want, got); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
		})
	}
}
