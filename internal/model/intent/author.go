package intent

import (
	"maps"
	"strings"

	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// Signed returns a copy of the intents in which each has its author. It calls author only for
// an intent that is new or changed.
func Signed(intents, stored map[string]v1alpha1.Intent, author func() string) map[string]v1alpha1.Intent {
	signed := maps.Clone(intents)
	for name, in := range signed {
		switch {
		case isAlreadyStored(name, in, stored):
			// A new author would take the field from Helm or a GitOps tool.
			in.Author = stored[name].Author
		case name == v1alpha1.IntentAutoscaler:
			// An autoscaler rewrites this intent, so no author would stay true.
			in.Author = ""
		default:
			in.Author = author()
		}
		signed[name] = in
	}
	return signed
}

// DescribeWriter names who wrote an intent, given its field manager and its author. Either may be empty.
// It gives both for a manager other than this plugin, since that tool may have changed the intent
// and left the author as it was.
func DescribeWriter(manager, author string) string {
	switch {
	case author == "":
		return manager
	case manager == "" || strings.HasPrefix(manager, v1alpha1.FieldManager):
		return author
	}
	return manager + " (author " + author + ")"
}
