package cluster

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/source/lease"
	"github.com/servicescale/kubectl-servicescale/internal/source/login"
)

// HANDOFF: remove this file.

// SystemNamespace is lease.SystemNamespace.
const SystemNamespace = lease.SystemNamespace

// IsOwnController is lease.IsOwnController.
func IsOwnController(w *workload.Workload) bool { return lease.IsOwnController(w) }

// LeaseFor is lease.For.
func LeaseFor(namespace string, selector labels.Selector) metav1.ObjectMeta {
	return lease.For(namespace, selector)
}

// Terminal is login.Terminal.
var Terminal = forwardedTerminal{login.Terminal}

type forwardedTerminal struct{ *login.SharedTerminal }

// RelayTo is ShareAmongContexts.
func (t forwardedTerminal) RelayTo(any) { t.ShareAmongContexts() }
