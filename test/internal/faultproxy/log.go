package faultproxy

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// Entry is a request as the client sent it, and what the client got.
type Entry struct {
	Request
	// End is zero while the request is open.
	Start, End time.Time
	// Status is zero if no reply has been sent.
	Status int
	// Bytes is the size of the reply's body on the wire.
	Bytes int
}

// Log holds entries in the order in which their requests arrived.
type Log []Entry

// Log returns the matching requests so far, open ones included.
func (p *Proxy) Log(match Match) Log {
	var all Log
	p.locked(func() {
		for _, entry := range p.log {
			all = append(all, *entry)
		}
	})
	return slices.DeleteFunc(all, func(e Entry) bool { return !match(&e.Request) })
}

// ResetLog forgets the requests so far.
func (p *Proxy) ResetLog() { p.locked(func() { p.log = nil }) }

// RoundTrips is the longest run of finished requests in which each began after
// the one before had ended. Put Delay on every request first, so that requests
// sent together overlap however busy the machine is.
func (l Log) RoundTrips() int {
	finished := slices.DeleteFunc(slices.Clone(l), func(e Entry) bool { return e.End.IsZero() })
	slices.SortFunc(finished, func(a, b Entry) int { return a.End.Compare(b.End) })
	var trips int
	var end time.Time
	for _, e := range finished {
		if !e.Start.Before(end) {
			trips++
			end = e.End
		}
	}
	return trips
}

// String gives a line for each request, for failure messages.
func (l Log) String() string {
	var b strings.Builder
	for _, e := range l {
		fmt.Fprintf(&b, "%s %s?%s -> %d (%d bytes)\n", e.Method, e.Path, e.Query.Encode(), e.Status, e.Bytes)
	}
	return b.String()
}
