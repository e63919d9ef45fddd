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
	workloads, err := newFleet(ctx, plane, b.workloads)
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
	return b.measure(ctx, workloads)
}

// measure runs an idle round and then the rounds with changes, and prints a row for each.
func (b *bench) measure(ctx context.Context, workloads *fleet) error {
	table := tabwriter.NewWriter(os.Stdout, 12, 0, 2, ' ', 0)
	fmt.Fprintln(table, "ROUND\tCHANGES/S\tKEYS\tP50\tP99\tMAX\tRSS")
	idle, _, err := b.runRound(ctx, workloads, 0)
	if err != nil {
		return err
	}
	if err := b.printRound(ctx, table, 0, 0, idle); err != nil {
		return err
	}
	var busy []time.Duration
	for round := 1; round <= b.rounds; round++ {
		delays, changes, err := b.runRound(ctx, workloads, b.rate)
		if err != nil {
			return err
		}
		if err := b.await(ctx, b.screen.Screen, " by "+manager); err != nil {
			return errors.New("the screen shows none of the changes:\n" + b.screen.Screen())
		}
		if err := b.printRound(ctx, table, round, changes, delays); err != nil {
			return err
		}
		busy = append(busy, delays...)
	}
	fmt.Printf("p99 of %d key presses amid changes: %s, which is %.1fx that of the idle round\n",
		len(busy), percentile(busy, 99), float64(percentile(busy, 99))/float64(percentile(idle, 99)))
	return nil
}

// runRound presses keys while the fleet changes at a rate. It returns the delay of each key, and the number of changes.
func (b *bench) runRound(ctx context.Context, workloads *fleet, rate int) (delays []time.Duration, changes int, err error) {
	churnCtx, stopChurn := context.WithCancel(ctx)
	landed := make(chan int)
	go func() { landed <- workloads.churn(churnCtx, rate) }()
	delays, err = b.pressKeys(ctx)
	stopChurn()
	return delays, <-landed, err
}

// printRound prints a round's row, with the plugin's memory as it is now.
func (b *bench) printRound(ctx context.Context, table *tabwriter.Writer, round, changes int, delays []time.Duration) error {
	rss, err := exec.CommandContext(ctx, "ps", "-o", "rss=", "-p", strconv.Itoa(b.pid)).Output()
	if err != nil {
		return err
	}
	kib, _ := strconv.Atoi(strings.TrimSpace(string(rss)))
	fmt.Fprintf(table, "%d\t%.0f\t%d\t%s\t%s\t%s\t%d MiB\n", round, float64(changes)/b.round.Seconds(), len(delays),
		percentile(delays, 50), percentile(delays, 99), percentile(delays, 100), kib>>10)
	_ = table.Flush()
	return nil
}

// percentile returns the delay at a percentile, by nearest rank, or 0 if there are no delays.
func percentile(delays []time.Duration, percent int) time.Duration {
	if len(delays) == 0 {
		return 0
	}
	sorted := slices.Sorted(slices.Values(delays))
	rank := (len(sorted)*percent + 99) / 100
	return sorted[rank-1].Round(100 * time.Microsecond)
}

// keyPress is a key, and the text that it brings into the title.
type keyPress struct{ key, shows string }

// pressKeys cycles for one round through keys that each redraw much of the screen, and returns their delays.
func (b *bench) pressKeys(ctx context.Context) (delays []time.Duration, err error) {
	const pause = 53 * time.Millisecond // out of step with every timer of the screen
	const firstPage = " 1-"
	lastPage := "-" + strconv.Itoa(b.workloads) + " "
	presses := []keyPress{
		{key: "G", shows: lastPage},
		{key: "l", shows: " wanted "},
		{key: "h", shows: lastPage},
		{key: "g", shows: firstPage},
		{key: "p", shows: "problems only"},
		{key: "p", shows: firstPage},
	}
	end := time.Now().Add(b.round)
	for time.Now().Before(end) {
		for _, press := range presses {
			time.Sleep(pause)
			delay, err := b.timePress(ctx, press)
			if err != nil {
				return nil, err
			}
			delays = append(delays, delay)
		}
	}
	return delays, nil
}

// timePress presses a key, and times it until the frame that shows its effect is whole.
func (b *bench) timePress(ctx context.Context, press keyPress) (time.Duration, error) {
	if strings.Contains(b.title(), press.shows) {
		return 0, fmt.Errorf("%q is there before %s is pressed:\n%s", press.shows, press.key, b.screen.Screen())
	}
	pressed := time.Now()
	if err := b.screen.Type(press.key); err != nil {
		return 0, err
	}
	if err := b.await(ctx, b.title, press.shows); err != nil {
		return 0, err
	}
	return b.endOfFrame().Sub(pressed), nil
}

// title returns the title's line, and the line below, where a banner may have pushed the title.
func (b *bench) title() string { return b.screen.Row(1) + b.screen.Row(2) }

// endOfFrame waits for the output to pause, and returns when the last of it came.
// The title is drawn first, so it does not show that the frame is whole.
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
	timeout := time.After(2 * time.Minute)
	for !strings.Contains(part(), text) {
		select {
		case <-b.screen.Drawn():
		case <-ctx.Done():
			return ctx.Err()
		case <-timeout:
			return fmt.Errorf("%q never showed:\n%s", text, b.screen.Screen())
		}
	}
	return nil
}
