package text

import "strings"

// Command joins words into a line that a POSIX shell splits back into them.
func Command(words ...string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = quote(Line(word))
	}
	return strings.Join(quoted, " ")
}

func quote(word string) string {
	if word != "" && word[0] != '=' && !strings.ContainsFunc(word, isSpecialToShell) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}

func isSpecialToShell(r rune) bool {
	alphanumeric := 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9'
	return !alphanumeric && !strings.ContainsRune("-_./:=,@+", r)
}
