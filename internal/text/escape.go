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
	return escape(s, false)
}

// Lines is Line, but keeps line breaks and tabs. It leaves JSON valid and
// equal in value, since \uXXXX is JSON's own escape.
func Lines(s string) string {
	return escape(s, true)
}

func escape(s string, keepLayout bool) string {
	if utf8.ValidString(s) && !strings.ContainsFunc(s, isControl) {
		return s
	}
	var b strings.Builder
	b.Grow(len(s))
	for _, r := range s {
		layout := r == '\n' || r == '\t'
		switch {
		case !isControl(r), layout && keepLayout:
			b.WriteRune(r)
		case layout:
			b.WriteByte(' ')
		default:
			fmt.Fprintf(&b, `\u%04x`, r)
		}
	}
	return b.String()
}

// isControl includes the marks that reorder or break a line as it is shown.
func isControl(r rune) bool {
	if r < utf8.RuneSelf {
		return r < ' ' || r == 0x7f
	}
	return unicode.IsControl(r) || unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}
