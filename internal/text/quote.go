package text

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

// CombinedPrefix starts the message of an Event that stands for several with one reason.
const CombinedPrefix = "(combined from similar events): "

// Quote returns a message of the cluster's for use in a sentence: on one line, without passwords, and short enough to read.
func Quote(message string) string {
	const longest = 300
	message = strings.TrimPrefix(message, CombinedPrefix)
	message = strings.Join(strings.Fields(WithoutPasswords(message)), " ")
	return cutMiddle(strings.TrimRight(message, "."), longest)
}

// cutMiddle is Cut for an error, whose cause comes last. It keeps the start and the end, with "…" between them.
func cutMiddle(s string, length int) string {
	if len(s) <= length {
		return s
	}
	return Cut(s, length/2) + strings.ToValidUTF8(s[len(s)-length/2:], "")
}

// anyWord matches a word, a number, an address or a name.
var anyWord = regexp.MustCompile(`[\w.:/-]+`)

// Gist returns a message without some names, and without the words that have a digit, as addresses and generated
// names do. Messages of one cause then compare equal.
func Gist(message string, names ...string) string {
	message = strings.TrimPrefix(message, CombinedPrefix)
	gist := anyWord.ReplaceAllStringFunc(message, func(found string) string {
		isName := func(name string) bool { return name != "" && path.Base(strings.TrimRight(found, ".:")) == name }
		if strings.ContainsAny(found, "0123456789") || slices.ContainsFunc(names, isName) {
			return ""
		}
		return found
	})
	return strings.Join(strings.Fields(gist), " ")
}
