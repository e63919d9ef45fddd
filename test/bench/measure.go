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

func (p *process) cost() (c cost, err error) {
	defer p.report.Close()
	if err := errors.Join(p.cmd.Wait(), json.NewDecoder(p.report).Decode(&c)); err != nil {
		return c, fmt.Errorf("%v: %w: %s", p.cmd.Args[2:], err, &p.stderr)
	}
	return c, nil
}

func (p *process) wait() (cost, error) {
	c, err := p.cost()
	if err == nil && c.ExitCode != 0 {
		err = fmt.Errorf("%.120s: exit code %d: %s", strings.Join(p.cmd.Args[2:], " "), c.ExitCode, &p.stderr)
	}
	return c, err
}

// stop ends a command whose measured part is over.
func (p *process) stop() (cost, error) {
	_ = p.cmd.Process.Signal(syscall.SIGTERM)
	return p.cost()
}

// contender is one way to do a job.
type contender struct {
	name string
	run  func(context.Context) (cost, error)
	// once marks one so slow that a single run will do.
	once bool
}

// command runs a program and checks what it prints.
func (b *bench) command(name string, check func(output string) error, args ...string) contender {
	return contender{name: name, run: func(ctx context.Context) (cost, error) {
		return b.counting(ctx, func() (cost, error) {
			var output strings.Builder
			p, err := b.start(nil, &output, args...)
			if err != nil {
				return cost{}, err
			}
			c, err := p.wait()
			return c, cmp.Or(err, check(output.String()))
		})
	}}
}

// pipeline runs "first | second". Their memory adds up, since both are alive at once.
func (b *bench) pipeline(name string, check func(output string) error, first, second []string) contender {
	return contender{name: name, run: func(ctx context.Context) (cost, error) {
		return b.counting(ctx, func() (cost, error) {
			readEnd, writeEnd, err := os.Pipe()
			if err != nil {
				return cost{}, err
			}
			var output strings.Builder
			producer, producerErr := b.start(nil, writeEnd, first...)
			consumer, consumerErr := b.start(readEnd, &output, second...)
			if err := errors.Join(producerErr, consumerErr, readEnd.Close(), writeEnd.Close()); err != nil {
				return cost{}, err
			}
			x, producerErr := producer.wait()
			y, consumerErr := consumer.wait()
			total := cost{Wall: max(x.Wall, y.Wall), CPU: x.CPU + y.CPU, PeakBytes: x.PeakBytes + y.PeakBytes}
			return total, cmp.Or(producerErr, consumerErr, check(output.String()))
		})
	}}
}

// counting adds the requests that the API server says it served meanwhile.
func (b *bench) counting(ctx context.Context, run func() (cost, error)) (cost, error) {
	if b.plane == nil {
		return run()
	}
	before, err := b.requestsServed(ctx)
	if err != nil {
		return cost{}, err
	}
	c, err := run()
	if err != nil {
		return c, err
	}
	after, err := b.requestsServed(ctx)
	c.Requests = after - before
	return c, err
}

func (b *bench) requestsServed(ctx context.Context) (int, error) {
	metrics, err := b.plane.Client.CoreV1().RESTClient().Get().AbsPath("/metrics").DoRaw(ctx)
	total := 0.0
	for line := range strings.Lines(string(metrics)) {
		housekeeping := strings.Contains(line, `resource="leases"`) || strings.Contains(line, `verb="WATCH"`) || strings.Contains(line, "/metrics")
		if strings.HasPrefix(line, "apiserver_request_total{") && !housekeeping {
			count, _ := strconv.ParseFloat(strings.TrimSpace(line[strings.LastIndexByte(line, ' '):]), 64)
			total += count
		}
	}
	return int(total), err
}

// race runs contenders in turn, round after round, so that a slow minute falls on
// all alike. It prints and returns their medians.
func (b *bench) race(ctx context.Context, rounds int, contenders ...contender) ([]cost, error) {
	runs := make([][]cost, len(contenders))
	for round := range rounds {
		for i, c := range contenders {
			if c.once && round > 0 {
				continue
			}
			result, err := c.run(ctx)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", c.name, err)
			}
			runs[i] = append(runs[i], result)
		}
	}
	medians := make([]cost, len(contenders))
	for i, c := range contenders {
		medians[i] = cost{
			Wall:      median(runs[i], func(c cost) time.Duration { return c.Wall }),
			CPU:       median(runs[i], func(c cost) time.Duration { return c.CPU }),
			PeakBytes: median(runs[i], func(c cost) int64 { return c.PeakBytes }),
			Requests:  median(runs[i], func(c cost) int { return c.Requests }),
		}
		b.results.addCost(c.name, medians[i])
	}
	return medians, nil
}

func median[Item any, Value cmp.Ordered](items []Item, of func(Item) Value) Value {
	values := make([]Value, len(items))
	for i, item := range items {
		values[i] = of(item)
	}
	slices.Sort(values)
	return values[len(values)/2]
}
