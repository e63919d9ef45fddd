package main

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"runtime/debug"
	"strconv"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/apis/meta/internalversion"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes/scheme"
	appsv1 "k8s.io/client-go/kubernetes/typed/apps/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/tools/pager"

	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/protofield"
	"github.com/servicescale/kubectl-servicescale/internal/source/cluster"
)

// lister is one way to list a kind.
type lister struct {
	name string
	list listFunc
}

// listFunc lists a kind, and returns what it keeps of each object.
type listFunc func(context.Context, *rest.Config, *workload.Kind) ([]workload.Object, error)

var listers = []lister{
	{name: "`cluster.List`", list: listWithClient},
	{name: "`tools/pager`, typed objects, summarised", list: withPager(typedPage, summariseTyped)},
	{name: "`tools/pager`, typed objects, discarded", list: withPager(typedPage, discard)},
	{name: "`tools/pager` over our splitting of pages", list: withPager(splitPage, summariseBytes)},
}

// lists compares the listers. Each runs in a process of its own, so that it has its own peak memory.
func (b *bench) lists(ctx context.Context) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	var contenders []contender
	listsAll := mentions(strconv.Itoa(b.fleet.size*(1+revisions)) + " objects")
	for _, lister := range listers {
		contenders = append(contenders, b.command(lister.name, listsAll, self, "-lister", lister.name))
	}
	costs, err := b.compare(ctx, 2*b.rounds+1, contenders...)
	if err != nil {
		return err
	}
	ours := costs[0]
	typedAndDiscarded := costs[2]
	b.results.atMost("Lists: CPU over the typed pager's, which keeps nothing", ratio(ours.CPU, typedAndDiscarded.CPU), 1)
	return nil
}

// runLister lists the fleet's two kinds at once, with the plugin's settings.
func runLister(ctx context.Context, name string) error {
	debug.SetGCPercent(35)
	config, err := clientcmd.BuildConfigFromFlags("", os.Getenv("KUBECONFIG"))
	if err != nil {
		return err
	}
	config.QPS = -1
	config.ContentType = runtime.ContentTypeProtobuf
	var kept [2][]workload.Object
	var group errgroup.Group
	for _, lister := range listers {
		if lister.name != name {
			continue
		}
		for i, kind := range []*workload.Kind{workload.Deployment, workload.ReplicaSet} {
			group.Go(func() (err error) {
				kept[i], err = lister.list(ctx, config, kind)
				return err
			})
		}
	}
	err = group.Wait()
	fmt.Println(len(kept[0])+len(kept[1]), "objects")
	return err
}

func listWithClient(ctx context.Context, config *rest.Config, kind *workload.Kind) ([]workload.Object, error) {
	client, err := cluster.New(config, inventory.Origin{}, nil)
	if err != nil {
		return nil, err
	}
	list, err := client.List(ctx, cluster.Query{Kind: kind})
	return list.Objects, err
}

// withPager returns a lister that uses client-go's pager, with these ways to decode a page and to summarise an item.
func withPager(
	decodePage func(rest.Result) (runtime.Object, error),
	summarise func(*workload.Kind, runtime.Object) (workload.Object, error),
) listFunc {
	return func(ctx context.Context, config *rest.Config, kind *workload.Kind) (kept []workload.Object, err error) {
		client, err := appsv1.NewForConfig(config)
		if err != nil {
			return nil, err
		}
		pages := pager.New(func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
			request := client.RESTClient().Get().Resource(kind.Resource).VersionedParams(&options, scheme.ParameterCodec)
			return decodePage(request.Do(ctx))
		})
		// The least memory with which one page is still fetched while another is summarised.
		pages.PageBufferSize = 0
		err = pages.EachListItem(ctx, metav1.ListOptions{}, func(item runtime.Object) error {
			summary, err := summarise(kind, item)
			kept = append(kept, summary)
			return err
		})
		return kept, err
	}
}

func typedPage(reply rest.Result) (runtime.Object, error) { return reply.Get() }

// summariseTyped encodes the object again, as summaries are made from bytes. A
// summariser of typed objects would cost between this and discard.
func summariseTyped(kind *workload.Kind, item runtime.Object) (workload.Object, error) {
	data, err := item.(interface{ Marshal() ([]byte, error) }).Marshal()
	if err != nil {
		return nil, err
	}
	return summariseBytes(kind, &runtime.Unknown{Raw: data})
}

func discard(*workload.Kind, runtime.Object) (workload.Object, error) { return nil, nil }

// splitPage splits a protobuf list into the bytes of its items, without decoding them.
func splitPage(reply rest.Result) (runtime.Object, error) {
	const (
		rawField      = 2 // of runtime.Unknown
		metadataField = 1 // of a list
	)
	body, err := reply.Raw()
	if err != nil {
		return nil, err
	}
	message, err := protofield.Find(bytes.TrimPrefix(body, []byte("k8s\x00")), rawField)
	if err != nil {
		return nil, err
	}
	list := &internalversion.List{}
	return list, protofield.Each(message.Value, func(field protofield.Field) error {
		if field.Number == metadataField {
			return list.ListMeta.Unmarshal(field.Value)
		}
		list.Items = append(list.Items, &runtime.Unknown{Raw: field.Value})
		return nil
	})
}

func summariseBytes(kind *workload.Kind, item runtime.Object) (workload.Object, error) {
	data := item.(*runtime.Unknown).Raw
	return workload.Decode(workload.Encoded{APIVersion: "apps/v1", Kind: kind.Name, Data: data, Protobuf: true})
}
