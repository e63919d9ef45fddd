// Command bench measures the plugin beside what people would use instead, on a
// fleet in a real API server. Run it with "make bench"; it needs jq.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"

	"github.com/servicescale/kubectl-servicescale/test/internal/controlplane"
)

type bench struct {
	plugin, probe string
	fleet         fleet
	rounds        int
	dir           string
	// plane is nil until a job needs the cluster.
	plane          *controlplane.Plane
	kubeconfig     string
	adopted, stays bool
	results        results
}

type job struct {
	name         string
	run          func(*bench, context.Context) error
	needsCluster bool
}

// jobs are ordered so that those that write come last.
var jobs = []job{
	{"dumps", (*bench).dumps, false},
	{"growth", (*bench).growth, false},
	{"audit", (*bench).audit, false},
	{"lists", (*bench).lists, true},
	{"heal", (*bench).heal, true},
	{"get", (*bench).get, true},
	{"contexts", (*bench).contexts, true},
	{"explain", (*bench).explain, true},
	{"controller", (*bench).controller, true},
	{"failover", (*bench).failover, true},
}

func main() {
	b := &bench{fleet: fleet{namespaces: 100}}
	flag.StringVar(&b.plugin, "plugin", "bin/kubectl-servicescale", "the binary to measure")
	flag.StringVar(&b.probe, "probe", "bin/probe", "the binary built from ./probe")
	flag.IntVar(&b.fleet.size, "deployments", 4000, "the size of the fleet")
	flag.IntVar(&b.rounds, "rounds", 3, "how many runs each median is of")
	flag.BoolVar(&b.stays, "stay", false, "keep the cluster up afterwards, for profiling")
	only := flag.String("only", "", "some of dumps,growth,audit,lists,heal,get,contexts,explain,controller,failover")
	lister := flag.String("lister", "", "be this contender of the job lists, which starts it")
	flag.Parse()
	if *lister != "" {
		if err := runLister(context.Background(), *lister); err != nil {
			log.Fatal(err)
		}
		return
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := b.run(ctx, strings.FieldsFunc(*only, func(r rune) bool { return r == ',' }))
	stop()
	if err != nil {
		log.Fatal(err)
	}
	b.results.print(os.Stdout)
}

func (b *bench) run(ctx context.Context, only []string) (err error) {
	if _, err := exec.LookPath("jq"); err != nil {
		return fmt.Errorf("jq is one of the peers; install it: %w", err)
	}
	b.dir, err = os.MkdirTemp("", "servicescale-bench-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(b.dir)
	b.kubeconfig = filepath.Join(b.dir, "no-kubeconfig")
	for _, j := range jobs {
		if len(only) > 0 && !slices.Contains(only, j.name) {
			continue
		}
		if j.needsCluster && b.plane == nil {
			b.plane, err = controlplane.Start(ctx, controlplane.Options{NoControllers: true})
			if err != nil {
				return err
			}
			defer b.plane.Stop()
			b.kubeconfig = b.plane.Kubeconfig()
			log.Printf("seeding %d Deployments, %d ReplicaSets and %d pods", b.fleet.size, revisions*b.fleet.size, podsEach*b.fleet.size)
			if err := b.fleet.seed(ctx, b.plane.Client); err != nil {
				return err
			}
		}
		log.Printf("measuring %s", j.name)
		if err := j.run(b, ctx); err != nil {
			return fmt.Errorf("%s: %w", j.name, err)
		}
	}
	if b.stays && b.plane != nil {
		log.Printf("until an interrupt: export KUBECONFIG=%s", b.kubeconfig)
		<-ctx.Done()
	}
	return nil
}
