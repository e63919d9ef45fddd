package text

import (
	"net/url"
	"regexp"
	"strings"
)

var (
	fieldName = regexp.MustCompile(`^[\w./-]{1,100}$`)
	userinfo  = regexp.MustCompile(`^(\w+://)?.*@`)
)

// Field returns a key of a user's file for an error, or "…" if it does not look like
// a field's name. A misplaced comma or colon makes YAML take a value for a key.
func Field(key string) string {
	if fieldName.MatchString(key) {
		return key
	}
	return "…"
}

// Server returns a server's address without the user, password and query that a URL may hold.
func Server(address string) string {
	if parsed, err := url.Parse(address); err == nil && parsed.Host != "" {
		parsed.User = nil
		address = parsed.String()
	} else {
		address = userinfo.ReplaceAllString(address, "$1")
	}
	address, _, _ = strings.Cut(address, "?")
	return address
}
