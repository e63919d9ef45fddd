package tools

import (
	"regexp"
	"strings"
)

// scalerWords are in the names of the kinds that set a count: autoscalers, schedules and idlers.
var scalerWords = regexp.MustCompile(`scal(e|ing)|hpa|sleep|hibernat|idl(e|ing)|wake|shutdown|turndown|` +
	`(workload|deployment|replica)schedul`)

// IsScalerKind reports whether a custom kind is named like one that sets the size of other objects.
// "get" lists these kinds and no others, so only they can give a Warning.
func IsScalerKind(group, kind string) bool {
	name := strings.ToLower(kind)
	// These size only what they own, or nothing.
	sizesNoOther := name == "scaledjob" || strings.HasSuffix(name, "checkpoint")
	isNamedSo := scalerWords.MatchString(name) || strings.Contains(group, "autoscal")
	return isNamedSo && !sizesNoOther
}
