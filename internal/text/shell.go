package text

import (
	"strings"
	"unicode"
)

// Command joins words into a line that a POSIX shell splits back into them.
func Command(words ...string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = quote(Line(word))
	}
	return strings.Join(quoted, " ")
}

// quote puts a word in single quotes, unless a shell would take it literally as it is.
func quote(word string) string {
	// zsh expands a word that starts with "=".
	needsQuotes := word == "" || word[0] == '=' || strings.ContainsFunc(word, isSpecialToShell)
	if !needsQuotes {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}

func isSpecialToShell(r rune) bool {
	isAlphanumeric := r <= unicode.MaxASCII && (unicode.IsLetter(r) || unicode.IsDigit(r))
	return !isAlphanumeric && !strings.ContainsRune("-_./:=,@+", r)
}
