package apply

import (
	"context"

	"github.com/servicescale/kubectl-servicescale/internal/decide/plan"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/source/details"
)

// readSourcesIfNeeded reads the Application or the Helm release into the operation's view, once, if a plan may stop it
// from deploying and the snapshot lacks it. It reports whether it did. A controller's snapshot has neither, and it seldom needs one.
func (op *operation) readSourcesIfNeeded(ctx context.Context, p *plan.Plan) (bool, error) {
	if op.hasReadSources || op.client == nil || !p.MayBlockDeploys() {
		return false, nil
	}
	op.hasReadSources = true
	request := details.Request{Topics: details.Sources | details.Releases, Workloads: []workload.Ref{op.target}}
	return true, details.Read(ctx, op.client, op.view, request)
}
