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
)

// WithoutPasswords hides the passwords in a message's URLs and connection strings.
func WithoutPasswords(message string) string {
	if strings.Contains(message, "://") {
		message = passwordInURL.ReplaceAllStringFunc(message, hidePasswordInURL)
	}
	if strings.Contains(message, "=") {
		message = passwordInSetting.ReplaceAllString(message, "$1***")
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
