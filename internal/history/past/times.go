package past

import "time"

const (
	// skew allows for times in whole seconds, from several API servers.
	skew = 2 * time.Second
	// lag is how far apart two sources may date one change.
	lag = 10 * time.Second
)

// later returns the later of two times.
func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}

// earlier returns the earlier of two times, ignoring one that is zero.
func earlier(a, b time.Time) time.Time {
	if a.IsZero() {
		return b
	}
	if !b.IsZero() && b.Before(a) {
		return b
	}
	return a
}
