package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"strings"

	utilerrors "k8s.io/apimachinery/pkg/util/errors"
)

// client-go's errors about a kubeconfig quote it: a duplicate user brings every user's
// token along, and a key pasted in place of its path is repeated whole. They have
// no types, so they are told apart by their text.

// rewording replaces a message with a template, which may refer to the pattern's groups.
type rewording struct {
	pattern  *regexp.Regexp
	template string
}

// reword applies the first rewording that matches.
func reword(message string, rewordings []rewording) (reworded string, matched bool) {
	for _, r := range rewordings {
		match := r.pattern.FindStringSubmatchIndex(message)
		if match != nil {
			return string(r.pattern.ExpandString(nil, r.template, message, match)), true
		}
	}
	return message, false
}

var (
	// loadFailure captures the path of a file that cannot be loaded, and the cause.
	loadFailure = regexp.MustCompile(`(?s)^error loading config file "(.*?)": (.*)`)
	// loadCauses reword that cause. Any other cause is withheld.
	loadCauses = []rewording{
		{regexp.MustCompile(`^(?:open|read) .*: ([a-z /]+)$`), "$1"},
		{regexp.MustCompile(`^error converting \*\[\]NamedAuthInfo .*duplicate name`), "two users have one name; remove or rename one"},
		{regexp.MustCompile(`^error converting \*\[\]NamedCluster .*duplicate name`), "two clusters have one name; remove or rename one"},
		{regexp.MustCompile(`^error converting \*\[\]NamedContext .*duplicate name`), "two contexts have one name; remove or rename one"},
		{regexp.MustCompile(`^[\w /;:]*yaml: line (\d+): ([^"]+)$`), "line $1 is not valid YAML ($2)"},
		{regexp.MustCompile(`^[\w /;:]*yaml: unknown anchor`), `an alias has no anchor; put a value that starts with "*" in quotes`},
		{regexp.MustCompile(`^json: cannot unmarshal .* into Go struct field \w*\.([\w.-]+) of type`), "$1 has the wrong type"},
		{regexp.MustCompile(`^illegal base64 data`), `a field whose name ends in "-data" is not base64`},
	}
	// settingCauses reword the errors about a context's settings that may quote a secret.
	settingCauses = []rewording{
		{regexp.MustCompile(`^invalid 'proxy-url'`), "proxy-url must be a URL that starts with http://, https:// or socks5://"},
		{
			regexp.MustCompile(`(?s)^unable to read (certificate-authority|client-cert|client-key) .*: ([a-z /]+)$`),
			"cannot read the file that $1 names: $2",
		},
		{regexp.MustCompile(`^unable to read (\S+)`), "cannot read the file that $1 names"},
		{regexp.MustCompile(`^invalid interactiveMode`), "exec.interactiveMode must be Never, IfAvailable or Always"},
		{regexp.MustCompile(`^namespace .* does not conform`), "the context's namespace is not the name of a namespace"},
	}
)

// unreadableKubeconfig words an error from loading the kubeconfig's files.
func unreadableKubeconfig(err error) error {
	var causes []string
	for _, message := range messagesOf(err) {
		causes = append(causes, rewordLoadFailure(message))
	}
	return fmt.Errorf("cannot read the kubeconfig: %s", strings.Join(causes, "; "))
}

// rewordLoadFailure returns the file and the cause of one failure, with nothing of the file's content.
func rewordLoadFailure(message string) string {
	failure := loadFailure.FindStringSubmatch(message)
	if failure == nil {
		// The message is about a path, and no file was parsed.
		return message
	}
	path := failure[1]
	cause, isKnown := reword(failure[2], loadCauses)
	if !isKnown {
		cause = `it is not valid YAML or JSON with "apiVersion: v1" and "kind: Config"`
	}
	return path + ": " + cause
}

// unusableKubeconfig words an error about the settings of the chosen context.
func unusableKubeconfig(err error) error {
	// Only tokenFile gives a PathError, since validation has opened every other file.
	if unread, isUnread := errors.AsType[*fs.PathError](err); isUnread {
		return fmt.Errorf("cannot use the kubeconfig: cannot read the file that tokenFile names: %w", unread.Err)
	}
	var causes []string
	for _, message := range messagesOf(err) {
		cause, _ := reword(message, settingCauses)
		causes = append(causes, cause)
	}
	return fmt.Errorf("cannot use the kubeconfig: %s", strings.Join(causes, "; "))
}

// messagesOf returns the message of each error in an aggregate, or that of a single error.
func messagesOf(err error) []string {
	var messages []string
	for _, each := range utilerrors.Flatten(utilerrors.NewAggregate([]error{err})).Errors() {
		messages = append(messages, each.Error())
	}
	return messages
}
