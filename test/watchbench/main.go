// Command watchbench times how long the built plugin's "watch" takes to draw a
// key press, and follows its memory, while a real API server holds a fleet that
// keeps changing. "make bench-watch" runs it.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/servicescale/kubectl-servicescale/test/internal/controlplane"
	"github.com/servicescale/kubectl-servicescale/test/internal/terminal"
)

const width, height = 200, 50

type bench struct {
	plugin          string
	workloads, rate int
	rounds          int
	round           time.Duration

	screen *terminal.Terminal
	pid    int
}

func main() {
	var b bench
	flag.StringVar(&b.plugin, "plugin", "bin/kubectl-servicescale", "The binary to measure.")
	flag.IntVar(&b.workloads, "workloads", 4000, "Deployments, each with a ReplicaSet.")
	flag.IntVar(&b.rate, "rate", 200, "Changes of size a second.")
	flag.IntVar(&b.rounds, "rounds", 8, "Rounds with changes. One without goes first.")
	flag.DurationVar(&b.round, "round", time.Minute, "How long a round lasts.")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := b.run(ctx)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "error:", err)
		os.Exit(1)
	}
}

func (b *bench) run(ctx context.Context) error {
	plane, err := controlplane.Start(ctx, controlplane.Options{NoControllers: true})
	if err != nil {
		return err
	}
	defer plane.Stop()
	fmt.Fprintf(os.Stderr, "Seeding %d Deployments...\n", b.workloads)
	f, err := newFleet(ctx, plane, b.workloads)
	if err != nil {
		return err
	}
	cmd := exec.CommandContext(ctx, b.plugin, "watch", "-A")
	cmd.Env = []string{"KUBECONFIG=" + plane.Kubeconfig(), "HOME=" + filepath.Dir(plane.Kubeconfig())}
	b.screen, err = terminal.Start(cmd, width, height)
	if err != nil {
		return err
	}
	defer b.screen.Close()
	b.pid = cmd.Process.Pid
	if err := b.await(ctx, b.title, "Workloads "+strconv.Itoa(b.workloads)); err != nil {
		return err
	}
	return b.measure(ctx, f)
}

func (b *bench) measure(ctx context.Context, f *fleet) error {
	table := tabwriter.NewWriter(os.Stdout, 12, 0, 2, ' ', 0)
	fmt.Fprintln(table, "ROUND\tCHANGES/S\tKEYS\tP50\tP99\tMAX\tRSS")
	var idle, busy []time.Duration
	for round := range b.rounds + 1 {
		roundCtx, stop := context.WithCancel(ctx)
		made := make(chan int)
		go func() { made <- f.churn(roundCtx, min(round, 1)*b.rate) }()
		delays, err := b.pressKeys(ctx)
		stop()
		changes := <-made
		if err != nil {
			return err
		}
		if round == 0 {
			idle = delays
		} else {
			busy = append(busy, delays...)
			if b.await(ctx, b.screen.Screen, " by "+manager) != nil {
				return errors.New("the screen shows none of the changes:\n" + b.screen.Screen())
			}
		}
		rss, err := exec.CommandContext(ctx, "ps", "-o", "rss=", "-p", strconv.Itoa(b.pid)).Output()
		if err != nil {
			return err
		}
		kib, _ := strconv.Atoi(strings.TrimSpace(string(rss)))
		fmt.Fprintf(table, "%d\t%.0f\t%d\t%s\t%s\t%s\t%d MiB\n", round, float64(changes)/b.round.Seconds(), len(delays),
			percentile(delays, 50), percentile(delays, 99), percentile(delays, 100), kib>>10)
		_ = table.Flush()
	}
	fmt.Printf("p99 of %d key presses amid changes: %s, which is %.1fx that of the idle round\n",
		len(busy), percentile(busy, 99), float64(percentile(busy, 99))/float64(percentile(idle, 99)))
	return nil
}

func percentile(delays []time.Duration, p int) time.Duration {
	if len(delays) == 0 {
		return 0
	}
	sorted := slices.Sorted(slices.Values(delays))
	return sorted[(len(sorted)*p+99)/100-1].Round(100 * time.Microsecond)
}

// pressKeys goes round keys that each redraw much of the screen, and times each
// until the frame that shows its effect is whole.
func (b *bench) pressKeys(ctx context.Context) (delays []time.Duration, err error) {
	const pause = 53 * time.Millisecond // out of step with every timer of the screen
	last := "-" + strconv.Itoa(b.workloads) + " "
	for end := time.Now().Add(b.round); time.Now().Before(end); {
		for _, press := range [][2]string{{"G", last}, {"l", " wanted "}, {"h", last}, {"g", " 1-"}, {"p", "problems only"}, {"p", " 1-"}} {
			time.Sleep(pause)
			if strings.Contains(b.title(), press[1]) {
				return nil, fmt.Errorf("%q is there before %s is pressed:\n%s", press[1], press[0], b.screen.Screen())
			}
			pressed := time.Now()
			if err := errors.Join(b.screen.Type(press[0]), b.await(ctx, b.title, press[1])); err != nil {
				return nil, err
			}
			delays = append(delays, b.endOfFrame().Sub(pressed))
		}
	}
	return delays, nil
}

// title has the line below too, where a banner may have pushed it.
func (b *bench) title() string { return b.screen.Row(1) + b.screen.Row(2) }

// endOfFrame returns when the last of the output came: the title is drawn first.
func (b *bench) endOfFrame() time.Time {
	const quiet = 5 * time.Millisecond
	for {
		last := time.Now()
		select {
		case <-b.screen.Drawn():
		case <-time.After(quiet):
			return last
		}
	}
}

// await returns when some text is in a part of the screen.
func (b *bench) await(ctx context.Context, part func() string, text string) error {
	for patience := time.After(2 * time.Minute); !strings.Contains(part(), text); {
		select {
		case <-b.screen.Drawn():
		case <-ctx.Done():
			return ctx.Err()
		case <-patience:
			return fmt.Errorf("%q never showed:\n%s", text, b.screen.Screen())
		}
	}
	return nil
}
