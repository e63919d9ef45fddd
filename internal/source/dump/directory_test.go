package dump

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func TestADirectoryIgnoresPlainTextButNotTheObjectsBelowIt(t *testing.T) {
	const object = "apiVersion: v1\nkind: Pod\nmetadata: {name: a}\n"
	for content, isError := range map[string]bool{
		"No resources found in shop namespace.\n":                          false,
		"$ kubectl get pods\n" + object:                                    true,
		"$ kubectl get --raw /pods\n" + `{"apiVersion":"v1","kind":"Pod"}`: true,
		"$ kubectl get pods\n---\n" + object:                               true,
	} {
		dir := t.TempDir()
		for name, data := range map[string]string{"a.yaml": object, "b.json": content} {
			if err := os.WriteFile(filepath.Join(dir, name), []byte(data), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		if err := Walk(t.Context(), []string{dir}, nil, Visitor{Object: func(Object) error { return nil }}); (err != nil) != isError {
			t.Errorf("%q: got %v", content, err)
		}
	}
}

func TestPlainTextIsToldFromObjectsInEveryEncoding(t *testing.T) {
	utf16 := func(text string) string {
		return must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text))
	}
	for encoding, encode := range map[string]func(string) string{"gzip": gzipped, "UTF-16": utf16} {
		for text, want := range map[string]bool{
			"No resources found in shop namespace.\n": true,
			"$ kubectl get --raw /pods\n" + podJSON:   false,
		} {
			path := filepath.Join(t.TempDir(), "pods.json")
			if err := os.WriteFile(path, []byte(encode(text)), 0o600); err != nil {
				t.Fatal(err)
			}
			if got := isPlainText(t.Context(), path); got != want {
				t.Errorf("%q in %s: got %t, want %t", text, encoding, got, want)
			}
		}
	}
}

func TestAnErrorQuotesNoValueOfASecret(t *testing.T) {
	for _, data := range []string{"  q: YQ\nhunter2=\n  r: Yg\n", "  q: \"YQ\"\n  hunter2=\n", "  q: *hunter2\n", "  q: YQ\nsk-live.hunter2\n  r: Yg\n"} {
		file := "apiVersion: v1\nkind: Secret\nmetadata: {name: a}\ndata:\n" + data
		err := Read(t.Context(), "a.yaml", strings.NewReader(file), Visitor{Object: func(Object) error { return nil }})
		if err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%q: got %v", data, err)
		}
	}
}
