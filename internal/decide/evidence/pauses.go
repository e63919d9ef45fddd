package evidence

import (
	"regexp"
	"slices"
	"strings"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/text"
)

// pauseWords are in the names of the fields and annotations that tell an operator to stand still, or to stop the pods.
var pauseWords = text.AnyOf(
	"pause", "suspend", "hibernat", "stopped$", "shutdown", "standby", "fenc",
	"unmanaged", "managementstate", "/managed$",
	`reconcil\w*loop`, "(skip|disable|ignore|stop)[-_a-z]*reconcil", "reconcil[-_a-z]*(disable|skip)", "/reconcile$",
)

// pausesOf returns the settings, annotations and labels by which an object is paused or stopped, as "name=value".
func pausesOf(g *workload.Generic) []string {
	var pauses []string
	for _, setting := range g.Settings {
		if setting.IsOfSpec() && isPause(setting.Key(), setting.Value) {
			pauses = append(pauses, setting.Path+"="+setting.Value)
		}
	}
	for _, mark := range marksOf(&g.Meta, g.Annotations) {
		if isPause(mark.key, mark.value) {
			pauses = append(pauses, mark.String())
		}
	}
	return pauses
}

// stop matches the pauses that stop an object's pods, as opposed to its operator.
var stop = regexp.MustCompile(`(?i)(hibernat\w*|stopped|shutdown|suspend(ed)?)=(true|on|yes|hibernated|\d{4}-)|=removed$`)

// IsStopped reports whether an object is told to run no pods.
func IsStopped(g *workload.Generic) bool { return slices.ContainsFunc(pausesOf(g), stop.MatchString) }

// isPause reports whether a field is named for a pause, and is switched on.
func isPause(key, value string) bool {
	// Flux's annotation pauses Flux, and not the operator.
	if !pauseWords.MatchString(key) || strings.Contains(key, "fluxcd.io/") {
		return false
	}
	value = strings.ToLower(value)
	// These are switched the other way round.
	if strings.HasSuffix(key, "/managed") || strings.HasSuffix(key, "/reconcile") {
		return value == "false" || value == "disabled"
	}
	return switchedOn.MatchString(value)
}

// switchedOn matches the values of a pause that is in force: a word for that, its time, or a list of what it is for.
var switchedOn = regexp.MustCompile(`^(true|on|yes|disabled|unmanaged|removed|hibernated|\d{4}-\d\d-.*|\[.+\])$`)
