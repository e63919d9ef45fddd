package text

import (
	"regexp"
	"slices"
	"strings"
)

// WithoutPasswords hides the passwords in a message's URLs, connection strings and settings.
func WithoutPasswords(message string) string {
	if strings.Contains(message, "@") {
		message = withoutPasswordsInURLs(message)
	}
	// Most messages have none of these words, and the patterns are slow.
	lower := strings.ToLower(message)
	isMentioned := func(word string) bool { return strings.Contains(lower, word) }
	if !slices.ContainsFunc([]string{"password", "pwd", "token", "key="}, isMentioned) {
		return message
	}
	message = passwordInSetting.ReplaceAllString(message, "$1***")
	message = passwordInJSON.ReplaceAllString(message, "$1***")
	return wordAfterPassword.ReplaceAllStringFunc(message, hideLikelyPassword)
}

var (
	// passwordInSetting captures the name of a password in a connection string.
	passwordInSetting = regexp.MustCompile(`(?i)((?:password|pwd|token|sharedaccesskey|accountkey)=)("[^"]*"|[^\s;&"]+)`)
	// passwordInJSON captures the key of one in JSON. The quotes may be single or escaped, and the message cut short.
	passwordInJSON = regexp.MustCompile(`(?i)((?:password|token)\\?["']\s*:\s*)` +
		`(?:"(?:[^"\\]|\\.)*"?|\\".*?(?:\\"|$)|'[^']*'?|\d{4,})`)
	// wordAfterPassword captures "password:" and the word that follows.
	wordAfterPassword = regexp.MustCompile(`(?i)(password: ?)(\\?"[^\s",][^"]*"?|[^\s",]+)`)
	// restOfError matches an HTTP status, the prefix of a library's error, and an address.
	restOfError = regexp.MustCompile(`^([45]\d\d|x509|oauth2|\w+://\S+|[\w.-]+:\d+):?$`)
)

// hideLikelyPassword hides the word after "password:" if it has a digit. Any other word is usually the rest of an error.
func hideLikelyPassword(match string) string {
	parts := wordAfterPassword.FindStringSubmatch(match)
	word := parts[2]
	if !strings.ContainsAny(word, "0123456789") || restOfError.MatchString(word) {
		return match
	}
	return parts[1] + "***"
}

var (
	// userAndPassword captures the user in what follows the scheme of a URL. The password ends at the last "@".
	userAndPassword = regexp.MustCompile(`^([^/:@\s]*:)[^\s"]+@`)
	// hostAndPort matches a URL without a user, whose "@" comes after a port: in a path, a setting or a further host.
	hostAndPort = regexp.MustCompile(`^[^/:@\s]*:\d+(/|[?,]\w+=|,[\w.-]+:\d+)`)
)

func withoutPasswordsInURLs(message string) string {
	parts := strings.Split(message, "://")
	for i := 1; i < len(parts); i++ {
		if !hostAndPort.MatchString(parts[i]) {
			parts[i] = userAndPassword.ReplaceAllString(parts[i], "$1***@")
		}
	}
	return strings.Join(parts, "://")
}
