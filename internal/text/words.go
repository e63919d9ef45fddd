package text

import (
	"fmt"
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

// Few is List, cut to its first few items and the number of the rest.
func Few(items []string) string { return first(items, 3) }

// Many is Few for a list that someone has to check item by item.
func Many(items []string) string { return first(items, 50) }

func first(items []string, shown int) string {
	if len(items) <= shown+1 {
		return List(items)
	}
	return fmt.Sprintf("%s and %d more", strings.Join(items[:shown], ", "), len(items)-shown)
}

// Cut returns at most about so many bytes of s, and marks where it was cut.
func Cut(s string, length int) string {
	if len(s) <= length {
		return s
	}
	return strings.ToValidUTF8(s[:length], "") + "…"
}
