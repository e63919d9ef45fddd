package text

import (
	"encoding/json"
	"os/exec"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"
)

func TestLine(t *testing.T) {
	for in, want := range map[string]string{
		"plain, 日本語":    "plain, 日本語",
		"a\nb\tc":       "a b c",
		"\x1b[2J\r\x7f": `\u001b[2J\u000d\u007f`,
		"\u009b\u202e":  `\u009b\u202e`,
		"\x9b":          "\ufffd",
	} {
		if got := Line(in); got != want {
			t.Errorf("Line(%q) = %q, want %q", in, got, want)
		}
	}
}

func FuzzEscape(f *testing.F) {
	f.Add("a\x1b]0;title\a\u2028\u2066\u0085\xff\n\x7f")
	f.Fuzz(func(t *testing.T, s string) {
		line := Line(s)
		hasControl := strings.ContainsFunc(line, func(r rune) bool { return unicode.In(r, unicode.Cc, unicode.Bidi_Control) })
		if hasControl || !utf8.ValidString(line) || Line(line) != line {
			t.Errorf("Line(%q) = %q", s, line)
		}
		data, _ := json.Marshal(s)
		var back string
		err := json.Unmarshal([]byte(Lines(string(data))), &back)
		changedValidText := utf8.ValidString(s) && back != s
		if err != nil || changedValidText {
			t.Errorf("Lines turned the JSON of %q into %q (%v)", s, back, err)
		}
	})
}

func TestAShellSplitsACommandBackIntoItsWords(t *testing.T) {
	words := []string{"", "a b", "it's", `"`, `\`, "$HOME", "$(echo x)", "`echo x`", "*", "~", "#", "!", "{a,b}", "a;b", "=a", "tier in (0,1)", "a\nb"}
	special := rapid.StringOf(rapid.RuneFrom([]rune(" !\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~aé\n\x1b")))
	for seed := range 300 {
		words = append(words, special.Example(seed))
	}
	shell := exec.CommandContext(t.Context(), "sh", "-c", `printf '%s\n' `+Command(words...))
	shell.Dir = t.TempDir()
	out, err := shell.Output()
	if err != nil {
		t.Fatal(err)
	}
	for i := range words {
		words[i] = Line(words[i])
	}
	if diff := cmp.Diff(words, strings.Split(strings.TrimSuffix(string(out), "\n"), "\n")); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestFew(t *testing.T) {
	for in, want := range map[string]string{"": "", "a": "a", "a b": "a and b", "a b c d": "a, b, c and d", "a b c d e": "a, b, c and 2 more"} {
		if got := Few(strings.Fields(in)); got != want {
			t.Errorf("Few(%s) = %q, want %q", in, got, want)
		}
	}
}

func TestCut(t *testing.T) {
	for in, want := range map[string]string{"abcd": "abcd", "abcde": "abcd…", "abc日本": "abc…"} {
		if got := Cut(in, 4); got != want {
			t.Errorf("Cut(%q, 4) = %q, want %q", in, got, want)
		}
	}
}
