package writer

import (
	"time"

	"k8s.io/utils/ptr"
)

// sameTime is how far apart two times of one write may be. Kubernetes keeps whole
// seconds, and several API servers have several clocks.
const sameTime = 2 * time.Second

// Change is a write of a count, with its writer as far as that is known.
type Change struct {
	Time time.Time
	// NotBefore is the date of the version before. It is set where Time is only when the change was seen.
	NotBefore time.Time
	// To is nil if the new count is not known.
	To     *int32
	Writer Writer
	// IsFromVersions is set if the change was found among the workload's old versions.
	IsFromVersions bool
}

// isAnonymousWriteOf reports whether the change led to a count, and nothing names its writer yet.
func (c Change) isAnonymousWriteOf(count int32) bool {
	return c.Writer.isAnonymous() && ptr.Equal(c.To, &count)
}

// isAnonymous reports whether nothing is known of a writer, not even that it acted through an autoscaler.
func (w Writer) isAnonymous() bool { return w.Basis == Unknown && w.Through == "" }

// Prefer returns the writer of a change that two sources have: that of the better
// source, unless only the other knows one.
func Prefer(better, other Writer) Writer {
	if better.isAnonymous() && other.Basis != Unknown {
		return other
	}
	return better
}

// OfLatestChange returns the writer of the latest change that was found of a workload. If the change has no known
// writer and led to the current count, it returns last, the writer of that count, unless the evidence rules last out.
func OfLatestChange(change Change, last Writer, current int32) Writer {
	if !change.isAnonymousWriteOf(current) || last.Basis == Unknown {
		return change.Writer
	}
	// OfChange has already seen this owner's entry, and found that it did not write.
	isRuledOut := last.Basis == Recorded && change.IsFromVersions
	isDated := !last.Time.IsZero()
	wroteEarlier := isDated && change.Time.Sub(last.Time) > helmLate
	if isRuledOut || wroteEarlier {
		return change.Writer
	}
	wroteThen := isDated && last.Time.Sub(change.Time).Abs() <= sameTime
	if last.Basis == Recorded && !wroteThen {
		return inferred(last.Name, time.Time{}, "it wrote the present count, but later changes may have left no Event")
	}
	return last
}

// OfJustSeenChange returns last, the writer that is inferred for the current count, as the writer of an anonymous change
// to that count which a watch saw a moment ago. Otherwise found is false. An HPA reports a scale only after making it.
func OfJustSeenChange(change Change, last Writer, current int32, now time.Time) (by Writer, found bool) {
	const statusDelay = 2 * time.Second
	isJustSeen := now.Sub(change.Time) < statusDelay
	if isJustSeen && last.Basis == Inferred && change.isAnonymousWriteOf(current) {
		return last, true
	}
	return Writer{}, false
}
