package failover

import (
	"context"

	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/source/cluster"
	"github.com/servicescale/kubectl-servicescale/internal/source/mirror"
)

func newInventory(client *cluster.Client) *inventory.Inventory {
	return inventory.New(client.Origin(), client.Now())
}

// listAll lists into an inventory, and fails unless every query is answered. A failover
// lists again and again in place of watching, so that it needs no right to watch.
func listAll(ctx context.Context, client *cluster.Client, into *inventory.Inventory, queries ...cluster.Query) error {
	lists := mirror.New(client, into, queries...)
	if err := lists.List(ctx); err != nil {
		return err
	}
	for _, query := range queries {
		if err := lists.Err(query.Kind); err != nil {
			return err
		}
		// The kind was there when the run began, and a server that restarts lacks it for a moment.
		if into.NotServed(query.Kind) {
			return cluster.ErrNotServed
		}
	}
	return nil
}
