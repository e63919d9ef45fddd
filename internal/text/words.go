package text

import (
	"fmt"
	"regexp"
	"strings"
)

// Count returns "1 pod" or "3 pods".
func Count[N int | int32 | int64](n N, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// List returns "a", "a and b" or "a, b and c".
func List(items []string) string {
	last := len(items) - 1
	if last < 1 {
		return strings.Join(items, "")
	}
	return strings.Join(items[:last], ", ") + " and " + items[last]
}

// Sentences joins clauses with full stops, and leaves out the empty ones. Each but the first gets
// a capital, unless it starts with a name such as "deployment/web" or "kubectl", which is typed as it is.
func Sentences(clauses ...string) string {
	var sentences []string
	for _, clause := range clauses {
		switch {
		case clause == "":
		case len(sentences) > 0 && startsWithPlainWord(clause):
			sentences = append(sentences, strings.ToUpper(clause[:1])+clause[1:])
		default:
			sentences = append(sentences, clause)
		}
	}
	return strings.Join(sentences, ". ")
}

func startsWithPlainWord(clause string) bool {
	word, _, _ := strings.Cut(clause, " ")
	word = strings.TrimRight(word, ",:")
	return word != "kubectl" && strings.Trim(word, "abcdefghijklmnopqrstuvwxyz") == ""
}

// Few returns "a, b and c", and shortens a long list to "a, b, c and 2 more".
func Few(items []string) string { return listFirst(items, 3) }

// Several lists about ten items and counts the rest.
func Several(items []string) string { return listFirst(items, 10) }

// Many lists about 50 items and counts the rest, for someone who has to check the list item by item.
func Many(items []string) string { return listFirst(items, 50) }

// listFirst lists the first items and counts the rest. It never says "and 1 more", but names that item.
func listFirst(items []string, shown int) string {
	if len(items) <= shown+1 {
		return List(items)
	}
	return fmt.Sprintf("%s and %d more", strings.Join(items[:shown], ", "), len(items)-shown)
}

// Cut shortens s to at most length bytes, without splitting a character, and then adds "…".
// An s that already fits is returned as it is.
func Cut(s string, length int) string {
	if len(s) <= length {
		return s
	}
	return strings.ToValidUTF8(s[:length], "") + "…"
}

// AnyOf returns a pattern that matches any of some patterns, in either case.
func AnyOf(patterns ...string) *regexp.Regexp {
	return regexp.MustCompile("(?i)" + strings.Join(patterns, "|"))
}
