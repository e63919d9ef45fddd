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

// Field returns a key from a user's file for use in an error, or "…" if it does not look like a field's name.
// Such a key may be a secret value: a misplaced comma or colon makes YAML take a value for a key.
func Field(key string) string {
	if fieldName.MatchString(key) {
		return key
	}
	return "…"
}

// Server returns a server's address without the user, password and query that a URL may hold.
func Server(address string) string {
	withoutQuery, _, _ := strings.Cut(withoutUserinfo(address), "?")
	return withoutQuery
}

// withoutUserinfo removes "user:password@" from an address, even if that is not a valid URL.
func withoutUserinfo(address string) string {
	parsed, err := url.Parse(address)
	if err != nil || parsed.Host == "" {
		return userinfo.ReplaceAllString(address, "$1")
	}
	parsed.User = nil
	return parsed.String()
}
