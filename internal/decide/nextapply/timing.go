package nextapply

import (
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/duration"

	"github.com/servicescale/kubectl-servicescale/internal/model/inventory"
	"github.com/servicescale/kubectl-servicescale/internal/model/tools"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// Timing is how soon a deploy tool undoes a value that differs from Git's.
type Timing int

// The values of Timing, from the mildest to the worst.
const (
	Never Timing = iota
	// SettingsUnread means that the cluster does not show whether the tool leaves the value alone:
	// it may have been told to, or Git may lack the field.
	SettingsUnread
	// AtDeploy means that it takes a commit, or a person.
	AtDeploy
	// Unprompted means that the tool does it by itself.
	Unprompted
	// BlocksDeploys means that the tool tries, fails, and so deploys nothing.
	BlocksDeploys
)

// deployer is Argo CD or Flux, with one object that it deploys.
type deployer struct {
	Applier
	inv    *inventory.Inventory
	object workload.Deployable
	marks  workload.ToolMarks
}

func newDeployer(inv *inventory.Inventory, tool *tools.Tool, object workload.Deployable) *deployer {
	d := &deployer{Applier: toolAsApplier(tool, object), inv: inv, object: object, marks: object.ToolMarks()}
	d.fillSource(inv, object)
	return d
}

// deployersOf returns Argo CD or Flux, or both, if they still deploy an object.
func deployersOf(inv *inventory.Inventory, object workload.Deployable) (deployers []*deployer) {
	for _, tool := range tools.Appliers(object) {
		if !tool.IsGitOps() {
			continue
		}
		if d := newDeployer(inv, tool, object); !d.hasLeftGit() {
			deployers = append(deployers, d)
		}
	}
	return deployers
}

// hasLeftGit reports whether the object was taken out of Git, and has not been pruned.
func (d *deployer) hasLeftGit() bool {
	source := d.Source
	if source == nil || !source.HasLeftGit(d.marks.Ref) {
		return false
	}
	// The inventory lacks what a run that is still going has created.
	entry := d.Tool.EntryOn(d.object)
	isAppliedSinceRun := entry != nil && !source.LastRun.IsZero() && entry.Time.After(source.LastRun)
	return !source.Is(workload.KustomizationKind) || !isAppliedSinceRun
}

// recreates reports whether a sync deletes the object and creates it again.
func (d *deployer) recreates() bool {
	return d.Source != nil && d.Source.ArgoCD.Recreates(d.marks.Annotations)
}

// IsRecreated reports whether Argo CD deletes an object at each sync and creates it again, which the hold cannot stop.
func IsRecreated(inv *inventory.Inventory, object workload.Deployable) bool {
	return slices.ContainsFunc(deployersOf(inv, object), (*deployer).recreates)
}

// change is a field that does not have Git's value, or is about to lose it.
type change struct {
	field workload.SpecField
	// isLive reports that the live object is known to differ from Git in that field already.
	isLive bool
	// isHeld reports that the hold puts the field back in an update, and so in a dry run.
	isHeld bool
	// ends is when the field gets Git's value again anyway; zero for no such time.
	ends time.Time
}

// timing says how soon the tool undoes a change. The words complete "it does so ...", and are empty if that is not known.
func (d *deployer) timing(c change) (timing Timing, when string) {
	source := d.Source
	switch {
	case d.Tool.Exempts(d.object), d.hasLeftGit():
		return Never, ""
	case source == nil:
		return SettingsUnread, ""
	case source.KeepsLive(c.field), source.KeepsIgnored && d.hidesChange(c):
		return Never, ""
	}
	timing, when = d.timingWithoutExemption(c)
	if source.KeepsIgnored && source.HasUnreadRules {
		return SettingsUnread, when
	}
	return timing, when
}

// timingWithoutExemption is timing for a tool whose source was read, and whose deploys write Git's value.
func (d *deployer) timingWithoutExemption(c change) (timing Timing, when string) {
	source := d.Source
	switch {
	case source.Frozen && source.Is(workload.ApplicationKind):
		return AtDeploy, "once the Application's annotation skip-reconcile is removed"
	case !source.Automated:
		return AtDeploy, "only once it is synced or resumed by hand"
	case !source.CorrectsDrift, d.Tool.SkipsDriftOf(d.object), c.isHeld && source.ArgoCD.ComparesAfterAdmission:
		return AtDeploy, "at the next commit"
	case source.Ignores(c.field):
		return AtDeploy, "at the next commit, since a sync applies ignored fields too"
	case d.hidesChange(c):
		return AtDeploy, "at the next commit (a rule in argocd-cm seems to hide the difference from selfHeal)"
	case source.Is(workload.ApplicationKind):
		return d.timingOfSelfHeal(c)
	}
	every := "every " + duration.HumanDuration(source.Interval)
	if next := source.LastRun.Add(source.Interval); next.After(d.inv.AsOf()) {
		return Unprompted, every + ", due at " + next.UTC().Format(time.RFC3339)
	}
	return Unprompted, every
}

// timingOfSelfHeal is timing for an Application that corrects drift whenever its sync windows allow.
func (d *deployer) timingOfSelfHeal(c change) (timing Timing, when string) {
	now := d.inv.AsOf()
	opens, willOpen := d.Source.ArgoCD.Windows.NextOpen(now)
	endsFirst := !c.ends.IsZero() && c.ends.Before(opens)
	switch {
	case !willOpen:
		return AtDeploy, "once a sync window lets it sync, and none does in the next week"
	case !opens.After(now):
		return Unprompted, "within minutes of any change, by selfHeal"
	case endsFirst:
		return AtDeploy, "if it is synced by hand before its sync window opens, at " + opens.UTC().Format(time.RFC3339)
	}
	return Unprompted, "at " + opens.UTC().Format(time.RFC3339) + ", when its sync window opens, by selfHeal"
}

// hidesChange reports whether Argo CD calls an object Synced that differs from Git, so that a rule which was not read must cover it.
func (d *deployer) hidesChange(c change) bool {
	// The hold can keep an object Synced too.
	return c.isLive && d.Source.HasUnreadRules && d.isSynced() && d.inv.HoldOn(d.marks.Meta) == nil
}

// isSynced reports whether an Application that is at work finds no difference in the object.
func (d *deployer) isSynced() bool {
	return !d.Source.Frozen && d.Source.Resources[d.marks.Ref] == workload.Synced
}
