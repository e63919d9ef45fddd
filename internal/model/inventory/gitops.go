package inventory

import (
	"github.com/servicescale/kubectl-servicescale/internal/model/tools"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

// GitOps returns the GitOps object that ref names, or nil. If ref has no namespace, any matches. An object that
// names its resources is returned only if managed is among them. An Application comes with its AppProject's
// sync windows and the rules of argocd-cm, if those were read.
func (inv *Inventory) GitOps(ref, managed workload.Ref) *workload.GitOps {
	source := inv.storedGitOps(ref, managed)
	if source == nil || !source.Is(workload.ApplicationKind) {
		return source
	}
	settings, _ := inv.objects[source.ArgoCD.Settings].(*workload.ArgoCDSettings)
	project, _ := inv.objects[source.ArgoCD.Project].(*workload.AppProject)
	return source.WithArgoCDConfig(settings, project)
}

// GitOpsOf returns the Application, Kustomization or HelmRelease that deploys an object, or nil if none was read.
func (inv *Inventory) GitOpsOf(object workload.Deployable) *workload.GitOps {
	for _, tool := range tools.Appliers(object) {
		if source := inv.GitOps(tool.Source(object), object.Metadata().Ref); source != nil {
			return source
		}
	}
	return nil
}

func (inv *Inventory) storedGitOps(ref, managed workload.Ref) *workload.GitOps {
	for _, candidate := range oldestFirst[*workload.GitOps](inv.attached[withoutNamespace(ref)]) {
		isInNamespace := ref.Namespace == "" || ref.Namespace == candidate.Namespace
		_, isListed := candidate.Resources[managed]
		mayManage := candidate.Resources == nil || isListed
		if isInNamespace && mayManage {
			return candidate
		}
	}
	return nil
}

// gitOpsBehind returns the GitOps objects that deploy any object of part, with the AppProjects and the settings that they obey.
func (inv *Inventory) gitOpsBehind(part *Inventory) (found []workload.Object) {
	if !inv.hasGitOps {
		return nil
	}
	for object := range Each[workload.Deployable](part) {
		for _, tool := range tools.Appliers(object) {
			source := inv.storedGitOps(tool.Source(object), object.Metadata().Ref)
			if source == nil {
				continue
			}
			for _, ref := range []workload.Ref{source.Ref, source.ArgoCD.Settings, source.ArgoCD.Project} {
				if stored := inv.objects[ref]; stored != nil {
					found = append(found, stored)
				}
			}
		}
	}
	return found
}
