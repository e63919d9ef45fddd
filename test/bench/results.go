package main

import (
	"fmt"
	"io"
	"os"
	"strings"
)

// results are two Markdown tables, as docs/performance.md has them.
type results struct {
	costs, targets []string
}

func (r *results) addCost(name string, c cost) {
	cell := func(format string, value float64) string {
		if value == 0 {
			return ""
		}
		return fmt.Sprintf(format, value)
	}
	wallFormat := "%.2f"
	if c.Wall.Seconds() < 0.2 {
		wallFormat = "%.4f"
	}
	r.add(&r.costs, strings.ReplaceAll(name, "|", `\|`), cell(wallFormat, c.Wall.Seconds()), cell("%.2f", c.CPU.Seconds()),
		cell("%.0f", float64(c.PeakBytes)/(1<<20)), cell("%.0f", float64(c.Requests)))
}

type quantity interface{ ~int | ~int64 }

func ratio[Q quantity](a, b Q) float64 { return float64(a) / float64(b) }

func (r *results) atLeast(what string, got, want float64) {
	r.addTarget(what, got, fmt.Sprintf("at least %g", want), got >= want)
}

func (r *results) atMost(what string, got, want float64) {
	r.addTarget(what, got, fmt.Sprintf("at most %g", want), got <= want)
}

func (r *results) addTarget(what string, got float64, want string, met bool) {
	verdict := "met"
	if !met {
		verdict = "**missed**"
	}
	r.add(&r.targets, what, fmt.Sprintf("%.3g", got), want, verdict)
}

// add shows the row at once too, since a whole run takes many minutes.
func (r *results) add(table *[]string, cells ...string) {
	row := "| " + strings.Join(cells, " | ") + " |\n"
	*table = append(*table, row)
	fmt.Fprint(os.Stderr, row)
}

func (r *results) print(out io.Writer) {
	fmt.Fprint(out, "\n| Run | Wall s | CPU s | Peak MiB | Requests |\n|---|--:|--:|--:|--:|\n", strings.Join(r.costs, ""))
	fmt.Fprint(out, "\n| Ratio | Measured | Target | |\n|---|--:|---|---|\n", strings.Join(r.targets, ""))
}
