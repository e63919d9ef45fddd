package workload

import (
	"regexp"
	"slices"
	"time"
	_ "time/tzdata" // A window names its time zone, and Windows has no database of those.

	"github.com/robfig/cron/v3"
)

// AppProjectKind describes Argo CD's AppProject.
var AppProjectKind = &Kind{
	Group: "argoproj.io", Versions: []string{"v1alpha1"}, Name: "AppProject", Resource: "appprojects",
	decode: decodeAppProject,
}

// AppProject has the sync windows of a group of Applications.
type AppProject struct {
	Meta
	windows SyncWindows
}

// SyncWindows say when Argo CD may sync by itself.
type SyncWindows []syncWindow

type syncWindow struct {
	isDeny   bool
	schedule cron.Schedule
	duration time.Duration
	location *time.Location
	// applications, clusters and namespaces select Applications: by any that is stated, or with needsAll by each.
	applications, clusters, namespaces []*regexp.Regexp
	needsAll                           bool
}

type appProjectSpec struct {
	SyncWindows []struct {
		Kind         string   `json:"kind"`
		Schedule     string   `json:"schedule"`
		Duration     string   `json:"duration"`
		TimeZone     string   `json:"timeZone"`
		Applications []string `json:"applications"`
		Clusters     []string `json:"clusters"`
		Namespaces   []string `json:"namespaces"`
		AndOperator  bool     `json:"andOperator"`
	} `json:"syncWindows"`
}

// decodeAppProject summarizes an AppProject. It leaves out a window that cannot be parsed.
func decodeAppProject(in Encoded) (Object, error) {
	object, err := unpack[appProjectSpec, struct{}](in)
	if err != nil {
		return nil, ErrIrrelevant
	}
	project := &AppProject{Meta: newMeta(in, &object.Metadata)}
	for _, stated := range object.Spec.SyncWindows {
		schedule := parseSchedule(stated.Schedule)
		duration, err := time.ParseDuration(stated.Duration)
		isKnownKind := stated.Kind == "allow" || stated.Kind == "deny"
		if schedule == nil || err != nil || !isKnownKind {
			continue
		}
		location, err := time.LoadLocation(stated.TimeZone)
		if err != nil {
			location = time.UTC
		}
		project.windows = append(project.windows, syncWindow{
			isDeny:       stated.Kind == "deny",
			schedule:     schedule,
			duration:     duration,
			location:     location,
			applications: compileGlobs(stated.Applications),
			clusters:     compileGlobs(stated.Clusters),
			namespaces:   compileGlobs(stated.Namespaces),
			needsAll:     stated.AndOperator,
		})
	}
	return project, nil
}

// parseSchedule parses the five fields of a cron schedule, or returns nil.
func parseSchedule(text string) cron.Schedule {
	// The parser panics on a time zone that no space follows.
	schedule, err := cron.NewParser(cron.Minute | cron.Hour | cron.Dom | cron.Month | cron.Dow).Parse(text + " ")
	if err != nil {
		return nil
	}
	return schedule
}

func compileGlobs(patterns []string) (compiled []*regexp.Regexp) {
	for _, pattern := range patterns {
		compiled = append(compiled, compileGlob(pattern))
	}
	return compiled
}

// windowsOf returns the windows that apply to an Application.
func (p *AppProject) windowsOf(application *GitOps) SyncWindows {
	return slices.DeleteFunc(slices.Clone(p.windows), func(window syncWindow) bool { return !window.selects(application) })
}

func (w *syncWindow) selects(application *GitOps) bool {
	var stated, matched int
	check := func(patterns []*regexp.Regexp, values ...string) {
		if len(patterns) > 0 {
			stated++
		}
		if slices.ContainsFunc(patterns, func(pattern *regexp.Regexp) bool { return slices.ContainsFunc(values, pattern.MatchString) }) {
			matched++
		}
	}
	destination := application.ArgoCD.destination
	check(w.applications, application.Name)
	check(w.clusters, destination.Name, destination.Server)
	check(w.namespaces, destination.Namespace)
	return matched > 0 && (matched == stated || !w.needsAll)
}

// around returns the start of an occurrence that is active at a time, or else of the next, and a time until
// which the window then stays active. Both are zero if there is none.
func (w *syncWindow) around(at time.Time) (start, end time.Time) {
	at = at.In(w.location)
	// An occurrence that has only just started lasts longest, which saves NextOpen a step for each minute.
	start = w.schedule.Next(at.Add(-min(time.Minute, w.duration)))
	if start.After(at) {
		start = w.schedule.Next(at.Add(-w.duration))
	}
	if start.IsZero() {
		return start, start
	}
	return start, w.lastStartInRow(start).Add(w.duration)
}

// lastStartInRow returns the last of the occurrences that follow one with no gap, within its hour.
// NextOpen then takes a step for each hour of a window that starts every minute, and not sixty.
func (w *syncWindow) lastStartInRow(start time.Time) time.Time {
	schedule, isSpec := w.schedule.(*cron.SpecSchedule)
	// A schedule that names a time zone of its own may count other minutes.
	if !isSpec || schedule.Location != time.Local {
		return start
	}
	first := start.Minute()
	last := first
	for minute := first + 1; minute < 60 && time.Duration(minute-last)*time.Minute <= w.duration; minute++ {
		if schedule.Minute&(1<<minute) != 0 {
			last = minute
		}
	}
	return start.Add(time.Duration(last-first) * time.Minute)
}

// NextOpen returns the first time, from now on, at which Argo CD may sync by itself.
// It is not ok if the windows stay closed for a week.
func (windows SyncWindows) NextOpen(now time.Time) (at time.Time, ok bool) {
	const week = 7 * 24 * time.Hour
	for at = now; !at.IsZero() && at.Sub(now) <= week; {
		closedUntil := windows.closedUntil(at)
		if closedUntil.Equal(at) {
			return at, true
		}
		at = closedUntil
	}
	return time.Time{}, false
}

// closedUntil returns the time itself if the windows are open then. Otherwise it returns the end of a
// deny window that is active, or the start of the next allow window; zero if none will ever start.
func (windows SyncWindows) closedUntil(at time.Time) time.Time {
	var hasAllow bool
	var allowStarts []time.Time
	for i := range windows {
		window := &windows[i]
		start, end := window.around(at)
		isActive := !start.After(at) && end.After(at)
		if window.isDeny && isActive {
			return end
		}
		hasAllow = hasAllow || !window.isDeny
		if !window.isDeny && !start.IsZero() {
			allowStarts = append(allowStarts, start)
		}
	}
	if !hasAllow {
		return at
	}
	if len(allowStarts) == 0 {
		return time.Time{}
	}
	if first := slices.MinFunc(allowStarts, time.Time.Compare); first.After(at) {
		return first
	}
	return at
}
