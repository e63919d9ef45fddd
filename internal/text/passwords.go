package text

import (
	"regexp"
	"strings"
)

var (
	// passwordInURL captures what stands before the password of a URL. The password ends at the last "@".
	passwordInURL = regexp.MustCompile(`(://[^/:@\s]*:)[^\s"]+@`)
	// passwordInSetting captures the name of a password in a connection string.
	passwordInSetting = regexp.MustCompile(`(?i)((?:password|pwd|token|sharedaccesskey|accountkey)=)("[^"]*"|[^\s;&"]+)`)
	// passwordInJSON captures the name of one in JSON, whose quotes may be escaped.
	passwordInJSON = regexp.MustCompile(`(?i)((?:password|token)\\?": ?\\?")(?:[^"\\]|\\[^"])+`)
	// passwordAfterColon captures the name of one that has a digit. A plain word there is usually the rest of an error.
	passwordAfterColon = regexp.MustCompile(`(?i)(password: ?)[^\s"]*\d[^\s"]*`)
)

// WithoutPasswords hides the passwords in a message's URLs, connection strings and settings.
func WithoutPasswords(message string) string {
	if strings.Contains(message, "://") {
		message = passwordInURL.ReplaceAllStringFunc(message, hidePasswordInURL)
	}
	if strings.Contains(message, "=") {
		message = passwordInSetting.ReplaceAllString(message, "$1***")
	}
	if lower := strings.ToLower(message); strings.Contains(lower, "password") || strings.Contains(lower, "token") {
		message = passwordInJSON.ReplaceAllString(message, "$1***")
		message = passwordAfterColon.ReplaceAllString(message, "$1***")
	}
	return message
}

// portAndPath matches what follows the host in a URL that has a port, and an "@" only in its path, as an image's has.
var portAndPath = regexp.MustCompile(`^://[^/:@]*:\d+[/?,]`)

func hidePasswordInURL(match string) string {
	if portAndPath.MatchString(match) {
		// Another URL may follow.
		rest := strings.TrimPrefix(match, "://")
		return "://" + WithoutPasswords(rest)
	}
	return passwordInURL.ReplaceAllString(match, "$1***@")
}
