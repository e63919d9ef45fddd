package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// cost is what one run took. A field that is zero was not measured.
type cost struct {
	Wall, CPU time.Duration
	PeakBytes int64
	Requests  int
	ExitCode  int
}

// process is a command that runs under the probe.
type process struct {
	cmd    *exec.Cmd
	report *os.File
	stderr bytes.Buffer
}

// start runs a command under the probe, which reports its cost on a pipe.
func (b *bench) start(stdin io.Reader, stdout io.Writer, args ...string) (*process, error) {
	report, writeEnd, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer writeEnd.Close()
	p := &process{cmd: exec.Command(b.probe, append([]string{"time"}, args...)...), report: report}
	p.cmd.Env = []string{"HOME=" + b.dir, "KUBECONFIG=" + b.kubeconfig, "PATH=" + os.Getenv("PATH")}
	p.cmd.Stdin = stdin
	p.cmd.Stdout = stdout
	p.cmd.Stderr = &p.stderr
	p.cmd.ExtraFiles = []*os.File{writeEnd}
	return p, p.cmd.Start()
}

// awaitCost waits for the command to end, whatever its exit code, and returns its cost.
func (p *process) awaitCost() (used cost, err error) {
	defer p.report.Close()
	waitErr := p.cmd.Wait()
	decodeErr := json.NewDecoder(p.report).Decode(&used)
	if err := errors.Join(waitErr, decodeErr); err != nil {
		return used, fmt.Errorf("%v: %w: %s", p.measuredArgs(), err, &p.stderr)
	}
	return used, nil
}

// measuredArgs returns the command line without the leading "probe time".
func (p *process) measuredArgs() []string { return p.cmd.Args[2:] }

// wait is awaitCost for a command that must exit 0.
func (p *process) wait() (cost, error) {
	used, err := p.awaitCost()
	if err == nil && used.ExitCode != 0 {
		err = fmt.Errorf("%.120s: exit code %d: %s", strings.Join(p.measuredArgs(), " "), used.ExitCode, &p.stderr)
	}
	return used, err
}

// stop ends a command whose measured part is over.
func (p *process) stop() (cost, error) {
	_ = p.cmd.Process.Signal(syscall.SIGTERM)
	return p.awaitCost()
}

// contender is one way to do a job.
type contender struct {
	name string
	run  func(context.Context) (cost, error)
	// once marks a contender so slow that a single run will do.
	once bool
}

// command returns a contender that runs a program and checks what it prints.
func (b *bench) command(name string, check outputCheck, args ...string) contender {
	run := func() (cost, error) {
		var output strings.Builder
		running, err := b.start(nil, &output, args...)
		if err != nil {
			return cost{}, err
		}
		used, err := running.wait()
		return used, cmp.Or(err, check(output.String()))
	}
	return contender{name: name, run: func(ctx context.Context) (cost, error) { return b.countingRequests(ctx, run) }}
}

// pipeline returns a contender that runs "first | second". Their memory adds up, since both are alive at once.
func (b *bench) pipeline(name string, check outputCheck, first, second []string) contender {
	run := func() (cost, error) {
		readEnd, writeEnd, err := os.Pipe()
		if err != nil {
			return cost{}, err
		}
		var output strings.Builder
		producer, producerErr := b.start(nil, writeEnd, first...)
		consumer, consumerErr := b.start(readEnd, &output, second...)
		closeErr := errors.Join(readEnd.Close(), writeEnd.Close())
		if err := errors.Join(producerErr, consumerErr, closeErr); err != nil {
			return cost{}, err
		}
		producing, producerErr := producer.wait()
		consuming, consumerErr := consumer.wait()
		total := cost{
			Wall:      max(producing.Wall, consuming.Wall),
			CPU:       producing.CPU + consuming.CPU,
			PeakBytes: producing.PeakBytes + consuming.PeakBytes,
		}
		return total, cmp.Or(producerErr, consumerErr, check(output.String()))
	}
	return contender{name: name, run: func(ctx context.Context) (cost, error) { return b.countingRequests(ctx, run) }}
}

// countingRequests calls run, and adds to its cost the requests that the API server says it served meanwhile.
func (b *bench) countingRequests(ctx context.Context, run func() (cost, error)) (cost, error) {
	if b.plane == nil {
		return run()
	}
	before, err := b.requestsServed(ctx)
	if err != nil {
		return cost{}, err
	}
	used, err := run()
	if err != nil {
		return used, err
	}
	after, err := b.requestsServed(ctx)
	used.Requests = after - before
	return used, err
}

// requestsServed adds up the API server's counters of requests, without watches and its own housekeeping.
func (b *bench) requestsServed(ctx context.Context) (int, error) {
	metrics, err := b.plane.Client.CoreV1().RESTClient().Get().AbsPath("/metrics").DoRaw(ctx)
	if err != nil {
		return 0, err
	}
	total := 0.0
	for line := range strings.Lines(string(metrics)) {
		isCounter := strings.HasPrefix(line, "apiserver_request_total{")
		isWatch := strings.Contains(line, `verb="WATCH"`)
		isHousekeeping := strings.Contains(line, `resource="leases"`) || strings.Contains(line, "/metrics")
		if !isCounter || isWatch || isHousekeeping {
			continue
		}
		value := strings.TrimSpace(line[strings.LastIndexByte(line, ' '):])
		count, _ := strconv.ParseFloat(value, 64)
		total += count
	}
	return int(total), nil
}

// compare runs contenders in turn, round after round, so that a slow minute falls on
// all alike. It prints and returns their medians.
func (b *bench) compare(ctx context.Context, rounds int, contenders ...contender) ([]cost, error) {
	runs := make([][]cost, len(contenders))
	for round := range rounds {
		for i, contender := range contenders {
			if contender.once && round > 0 {
				continue
			}
			result, err := contender.run(ctx)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", contender.name, err)
			}
			runs[i] = append(runs[i], result)
		}
	}
	medians := make([]cost, len(contenders))
	for i, contender := range contenders {
		medians[i] = medianCost(runs[i])
		b.results.addCost(contender.name, medians[i])
	}
	return medians, nil
}

func medianCost(runs []cost) cost {
	return cost{
		Wall:      median(runs, func(c cost) time.Duration { return c.Wall }),
		CPU:       median(runs, func(c cost) time.Duration { return c.CPU }),
		PeakBytes: median(runs, func(c cost) int64 { return c.PeakBytes }),
		Requests:  median(runs, func(c cost) int { return c.Requests }),
	}
}

func median[Item any, Value cmp.Ordered](items []Item, of func(Item) Value) Value {
	values := make([]Value, len(items))
	for i, item := range items {
		values[i] = of(item)
	}
	slices.Sort(values)
	return values[len(values)/2]
}
