package dump

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"
	"sigs.k8s.io/yaml"
	"sigs.k8s.io/yaml/kyaml"
)

type object = map[string]any

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func toJSON(v any) string  { return string(must(json.MarshalIndent(v, "", "    "))) }
func toYAML(v any) string  { return string(must(yaml.Marshal(v))) }
func toKYAML(v any) string { return string(must((&kyaml.Encoder{}).Marshal(v))) }

// randomPods hold strings that imitate the structure around them.
func randomPods(random *rand.Rand, count, padding int) []object {
	awkward := []string{
		"yes", "200%", "0755", "1e3", "2024-01-02T03:04:05Z", "", "null", "“x”", "é😀", "a: b # c", "\t", `"}]\`,
		"a\n---\nitems:\n- b\nkind: List\n", "x\n  }, {\n  }],\n", logsStart + "x\n", strings.Repeat("- word ", 30),
	}
	pods := make([]object, count)
	for i := range pods {
		pick := func() string { return awkward[random.IntN(len(awkward))] }
		pods[i] = object{
			"apiVersion": "v1", "kind": "Pod",
			"metadata": object{"name": fmt.Sprint("pod-", i), "uid": "u"},
			"spec":     object{"items": []any{pick(), object{"kind": pick()}}, "count": random.IntN(100), "pad": strings.Repeat("x", padding)},
			"z":        pick(),
		}
	}
	return pods
}

func layouts(pods []object) map[string]string {
	var untyped []object
	var documents, lines string
	for _, pod := range pods {
		item := maps.Clone(pod)
		delete(item, "kind")
		delete(item, "apiVersion")
		untyped = append(untyped, item)
		documents += "---\n" + toYAML(pod)
		lines += string(must(json.Marshal(pod))) + "\n"
	}
	list := object{"apiVersion": "v1", "kind": "List", "items": pods}
	typed := object{"apiVersion": "v1", "kind": "PodList", "items": untyped}
	return map[string]string{
		"JSON List": toJSON(list), "YAML List": toYAML(list), "KYAML List": "---\n" + toKYAML(list),
		"sorted JSON": toJSON(typed), "sorted YAML": toYAML(typed),
		"array": toJSON(pods), "sequence": toYAML(pods), "documents": documents, "JSON Lines": lines,
		"raw":      `{"kind":"PodList","apiVersion":"v1","metadata":{},"items":` + string(must(json.Marshal(untyped))) + "}",
		"nested":   toJSON(object{"apiVersion": "v1", "kind": "List", "items": []object{typed}}),
		"indented": "kind: List\nitems: # c\n\n  " + strings.ReplaceAll(toYAML(pods), "\n", "\n  ") + "\n# c\napiVersion: v1\n",
	}
}

func TestEveryEncodingGivesTheSameObjects(t *testing.T) {
	utf16 := func(order unicode.Endianness) func(string) string {
		return func(s string) string { return must(unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(s)) }
	}
	encodings := map[string]func(string) string{
		"plain":        func(s string) string { return s },
		"BOM and CRLF": func(s string) string { return byteOrderMark + strings.ReplaceAll(s, "\n", "\r\n") },
		"gzip":         gzipped,
		"UTF-16LE":     utf16(unicode.LittleEndian),
		"UTF-16BE":     utf16(unicode.BigEndian),
	}
	for seed, size := range []struct{ count, padding int }{{1, 0}, {5, 0}, {40, 0}, {100, maxWholeDocument / 70}} {
		pods := randomPods(rand.New(rand.NewPCG(uint64(seed), 0)), size.count, size.padding) //nolint:gosec // Seeded on purpose.
		var want []object
		if err := json.Unmarshal([]byte(toJSON(pods)), &want); err != nil {
			t.Fatal(err)
		}
		for layout, text := range layouts(pods) {
			lines := strings.Split(text, "\n")
			for encoding, encode := range encodings {
				var input io.Reader = strings.NewReader(encode(text))
				if size.count == 1 {
					input = iotest.OneByteReader(input)
				}
				var got []object
				err := Read(t.Context(), "f", input, Visitor{Object: func(o Object) error {
					pod := object{"apiVersion": o.APIVersion, "kind": o.Kind}
					got = append(got, pod)
					if start := lines[o.Line-1]; !strings.Contains(start, "{") && !strings.HasSuffix(start, "apiVersion: v1") && start != "- metadata:" {
						return fmt.Errorf("no object starts at %q", start)
					}
					return json.Unmarshal(o.JSON, &pod)
				}})
				if diff := cmp.Diff(want, got); err != nil || diff != "" {
					t.Fatalf("seed %d, %s, %s: %v\n%.1000s", seed, layout, encoding, err, diff)
				}
			}
		}
	}
}

func TestLargeListsCutAnywhereAreRefused(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0)) //nolint:gosec // Seeded on purpose.
	all := layouts(randomPods(random, 100, maxWholeDocument/70))
	for _, layout := range []string{"JSON List", "YAML List", "KYAML List", "sorted JSON", "sorted YAML", "array", "raw", "nested"} {
		text := strings.TrimSpace(all[layout])
		for _, lost := range []int{1, 2, 5, 12, 20, 1 + random.IntN(1000), 1 + random.IntN(len(text))} {
			if _, err := read(text[:len(text)-lost]); err == nil {
				t.Errorf("%s without its last %d bytes read as complete", layout, lost)
			}
		}
	}
}

// FuzzConversionMatchesKubectl holds the two parsers together: the checks of one
// may reject more than the other does, but never change a value.
func FuzzConversionMatchesKubectl(f *testing.F) {
	for seed := range strings.FieldsSeq(`yes No on y ~ 200% 0755 08 0x1F 1_000 -0 1.0 .5 1e3 12:30 1.2.3 - 2024-01-02T03:04:05Z "5" 'no' [y,1] {y:,1:} <<`) {
		f.Add(seed, true)
		f.Add(seed, false)
	}
	for _, seed := range []string{"!!str 5", "!!binary aGk=", "|\n  a\n", "{a: 1, <<: [{a: 2}, {a: 3, b: 3}], b: 4}", "[&a 1, *a]", "! a"} {
		f.Add(seed, false)
	}
	f.Fuzz(func(t *testing.T, scalar string, strict bool) {
		text := []byte("uid: " + scalar + "\n")
		ours, err := fragment{text: text, line: 1, strict: strict}.toJSON()
		if err != nil {
			if _, located := errors.AsType[*lineError](err); !located {
				t.Errorf("%v has no line", err)
			}
			// Only the documented rules may reject a plain value that kubectl reads.
			if _, theirErr := yaml.YAMLToJSON(text); theirErr == nil && !strict && !strings.ContainsAny(scalar, "{[!\n\r\u0085\u2028\u2029") {
				t.Errorf("rejected what kubectl reads: %v", err)
			}
			return
		}
		// Keys such as 1 and "1" collide in JSON, and either may win.
		if theirs, err := yaml.YAMLToJSON(text); err != nil || !bytes.Equal(ours, theirs) && !strings.ContainsAny(scalar, ",\n\r") {
			t.Errorf("got %s, want %s (%v)", ours, theirs, err)
		}
	})
}

func FuzzRead(f *testing.F) {
	for _, text := range layouts(randomPods(rand.New(rand.NewPCG(1, 0)), 2, 0)) { //nolint:gosec // Seeded on purpose.
		f.Add([]byte(text), uint16(40))
		f.Add([]byte(text), uint16(60000))
	}
	f.Fuzz(func(t *testing.T, data []byte, wholeLimit uint16) {
		line := 1
		err := readStream(t.Context(), "f", bytes.NewReader(data), Visitor{Object: func(o Object) error {
			if !json.Valid(o.JSON) || o.JSON[0] != '{' || o.Kind == "" || o.APIVersion == "" || o.Line < line {
				t.Errorf("visited %q %q at line %d, after line %d: %.200q", o.APIVersion, o.Kind, o.Line, line, o.JSON)
			}
			line = o.Line
			return nil
		}}, 1+int(wholeLimit))
		if err != nil && (!strings.HasPrefix(err.Error(), "f:") || strings.ContainsFunc(err.Error(), func(r rune) bool { return r < ' ' })) {
			t.Errorf("error %q lacks the file's name or holds a control character", err)
		}
	})
}

// BenchmarkRead runs beside the usual way: parsing the whole file at once.
func BenchmarkRead(b *testing.B) {
	all := layouts(randomPods(rand.New(rand.NewPCG(1, 0)), 4000, 200)) //nolint:gosec // Seeded on purpose.
	run := func(name string, text []byte, f func([]byte) error) {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			b.ReportAllocs()
			for b.Loop() {
				if err := f(text); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
	for _, layout := range []string{"JSON List", "sorted JSON", "JSON Lines", "YAML List", "KYAML List", "documents"} {
		run(layout, []byte(all[layout]), func(text []byte) error {
			return Read(b.Context(), "f", bytes.NewReader(text), Visitor{Object: func(Object) error { return nil }})
		})
	}
	run("peer whole JSON", []byte(all["JSON List"]), func(text []byte) error {
		return json.Unmarshal(text, &struct{ Items []json.RawMessage }{})
	})
	run("peer whole YAML", []byte(all["YAML List"]), func(text []byte) error {
		_, err := yaml.YAMLToJSON(text)
		return err
	})
}
