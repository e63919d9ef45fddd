// Package text makes words from users and clusters safe to show and to paste.
package text

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Line returns s as one line that a terminal shows and does not obey. Line
// breaks and tabs become spaces; other control characters become \uXXXX.
func Line(s string) string {
	return escapeControls(s, func(rune) rune { return ' ' })
}

// Lines writes control characters as \uXXXX, apart from line breaks and tabs. It leaves JSON valid and
// equal in value, since \uXXXX is JSON's own escape.
func Lines(s string) string {
	return escapeControls(s, func(r rune) rune { return r })
}

// escapeControls writes each control character in s as \uXXXX, except that line breaks
// and tabs go through replaceLayout. Bytes that are not valid UTF-8 become U+FFFD.
func escapeControls(s string, replaceLayout func(rune) rune) string {
	if utf8.ValidString(s) && !strings.ContainsFunc(s, isControl) {
		return s
	}
	var result strings.Builder
	result.Grow(len(s))
	for _, r := range s {
		switch {
		case r == '\n' || r == '\t':
			result.WriteRune(replaceLayout(r))
		case isControl(r):
			fmt.Fprintf(&result, `\u%04x`, r)
		default:
			result.WriteRune(r)
		}
	}
	return result.String()
}

// isControl reports whether a terminal may obey a character rather than show it.
// That includes the Unicode marks that reorder or break a line.
func isControl(r rune) bool {
	if r < utf8.RuneSelf {
		return r < ' ' || r == 0x7f
	}
	return unicode.IsControl(r) || unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}
