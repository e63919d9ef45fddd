package dump

import (
	"bytes"
	"encoding/json"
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
	utf16 := func(order unicode.Endianness, mark unicode.BOMPolicy) func(string) string {
		return func(s string) string { return must(unicode.UTF16(order, mark).NewEncoder().String(s)) }
	}
	encodings := map[string]func(string) string{
		"plain":           func(s string) string { return s },
		"BOM and CRLF":    func(s string) string { return byteOrderMark + strings.ReplaceAll(s, "\n", "\r\n") },
		"gzip":            gzipped,
		"UTF-16LE":        utf16(unicode.LittleEndian, unicode.UseBOM),
		"UTF-16BE":        utf16(unicode.BigEndian, unicode.UseBOM),
		"UTF-16LE no BOM": utf16(unicode.LittleEndian, unicode.IgnoreBOM),
		"UTF-16BE no BOM": utf16(unicode.BigEndian, unicode.IgnoreBOM),
	}
	for seed, size := range []struct{ count, padding int }{{1, 0}, {5, 0}, {40, 0}, {100, MaxWholeDocument / 70}} {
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
	all := layouts(randomPods(random, 100, MaxWholeDocument/70))
	for _, layout := range []string{"JSON List", "YAML List", "KYAML List", "sorted JSON", "sorted YAML", "array", "raw", "nested"} {
		text := strings.TrimSpace(all[layout])
		for _, lost := range []int{1, 2, 5, 12, 20, 1 + random.IntN(1000), 1 + random.IntN(len(text))} {
			if _, err := read(text[:len(text)-lost]); err == nil {
				t.Errorf("%s without its last %d bytes read as complete", layout, lost)
			}
		}
	}
}

// FuzzScalarsMatchKubectl holds the conversion to that of kubectl's own library.
func FuzzScalarsMatchKubectl(f *testing.F) {
	for seed := range strings.FieldsSeq(`yes No on y ~ 200% 0755 08 0x1F 0o17 0b11 1_000 +5 -0 1.0 .5 1e3 1e999 0x1p2 12:30 1.2.3 - +Inf
		2024-01-02 2024-01-02T03:04:05Z 18446744073709551615 99999999999999999999 "5" 'no' [y,1] {y:,1:} <<`) {
		f.Add(seed)
	}
	for _, seed := range []string{"!!str 5", `!!int "5"`, "!!binary aGk=", "|\n  a\n", "{a: 1, <<: [{a: 2}, {a: 3, b: 3}], b: 4}"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, scalar string) {
		if strings.Contains(strings.ReplaceAll(scalar, "!!", ""), "!") {
			t.Skip(`the parser drops a bare "!" tag, which makes a string for kubectl`)
		}
		text := []byte("uid: " + scalar + "\n")
		theirs, theirErr := yaml.YAMLToJSON(text)
		ours, err := fragment{text: text, line: 1}.toJSON()
		// Duplicate keys, and text after the value, are refused here alone.
		if err != nil && theirErr == nil && !strings.ContainsAny(scalar, "{\n\r\u0085\u2028\u2029") {
			t.Fatalf("refused what kubectl reads as %s: %v", theirs, err)
		}
		if err != nil || theirErr != nil {
			t.Skip()
		}
		var want, got any
		if err := json.Unmarshal(ours, &got); err != nil {
			t.Fatalf("%q: %v", ours, err)
		}
		if err := json.Unmarshal(theirs, &want); err != nil || !cmp.Equal(want, got) {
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
