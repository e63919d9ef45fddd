package workload

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/ptr"
)

// ApplicationKind describes Argo CD's Application.
var ApplicationKind = &Kind{
	Group: "argoproj.io", Versions: []string{"v1alpha1"}, Name: "Application", Resource: "applications",
	decode: decodeApplication,
}

// Argo CD's annotations.
const (
	// CompareOptionsAnnotation says how an Application is compared with Git.
	CompareOptionsAnnotation = "argocd.argoproj.io/compare-options"
	skipReconcileAnnotation  = "argocd.argoproj.io/skip-reconcile"
	syncOptionsAnnotation    = "argocd.argoproj.io/sync-options"
)

// SyncStatus is the result of Argo CD's last comparison with Git. It is empty if there was none.
type SyncStatus string

// The values of SyncStatus that are an answer.
const (
	Synced    SyncStatus = "Synced"
	OutOfSync SyncStatus = "OutOfSync"
)

// ApplicationState is what only an Application says.
type ApplicationState struct {
	// Status and Revision are those of the last comparison. The revisions of several sources are joined by commas.
	Status   SyncStatus
	Revision string
	// LastSync is the last sync operation, which may still be running.
	LastSync SyncOperation
	// ComparesAfterAdmission reports the compare options ServerSideDiff=true and IncludeMutationWebhook=true.
	// What an admission policy puts back is then no difference.
	ComparesAfterAdmission bool
	// Project and Settings refer to its AppProject and to argocd-cm.
	Project, Settings Ref
	// Windows are the sync windows that apply to it, if its AppProject was read.
	Windows SyncWindows

	syncOptions []string
	destination argoDestination
}

// SyncOperation is one sync of an Application.
type SyncOperation struct {
	Revision string
	// Phase is Argo CD's: Running, Terminating, Succeeded, Failed or Error.
	Phase string
	// Finished is zero while it runs, except between two attempts.
	Started, Finished time.Time
}

// Replaces reports whether a sync replaces an object with these annotations whole. It then loses all that Git lacks.
func (s *ApplicationState) Replaces(annotations map[string]string) bool {
	return s.hasSyncOption("Replace=true", annotations)
}

// Recreates reports whether a sync deletes an object with these annotations, and creates it again.
func (s *ApplicationState) Recreates(annotations map[string]string) bool {
	return s.Replaces(annotations) && s.hasSyncOption("Force=true", annotations)
}

// AppliesOutOfSyncOnly reports whether a sync leaves out the objects that are Synced.
func (s *ApplicationState) AppliesOutOfSyncOnly() bool {
	return slices.Contains(s.syncOptions, "ApplyOutOfSyncOnly=true")
}

// HasDeployedRevision reports whether an Application has synced the revision that it last compared with.
// The last operation alone cannot tell, since it may be a self-heal that is still running.
func (g *GitOps) HasDeployedRevision() bool {
	state := &g.ArgoCD
	isLastDeployed := len(g.Deploys) > 0 && g.Deploys[0].Revision == state.Revision
	isLastSynced := state.LastSync.Phase == "Succeeded" && state.LastSync.Revision == state.Revision
	return isLastDeployed || isLastSynced
}

// hasSyncOption reports whether the Application has an option, or the annotations of one of its objects do.
func (s *ApplicationState) hasSyncOption(option string, annotations map[string]string) bool {
	return slices.Contains(s.syncOptions, option) || slices.Contains(splitOptions(annotations[syncOptionsAnnotation]), option)
}

func splitOptions(annotation string) []string {
	return strings.Fields(strings.ReplaceAll(annotation, ",", " "))
}

type argoResource struct {
	Group     string `json:"group"`
	Kind      string `json:"kind"`
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
}

type argoDestination struct {
	Name      string `json:"name"`
	Server    string `json:"server"`
	Namespace string `json:"namespace"`
}

type applicationSpec struct {
	Project     string          `json:"project"`
	Destination argoDestination `json:"destination"`
	SyncPolicy  struct {
		Automated *struct {
			Enabled  *bool `json:"enabled"`
			SelfHeal bool  `json:"selfHeal"`
		} `json:"automated"`
		SyncOptions []string `json:"syncOptions"`
	} `json:"syncPolicy"`
	IgnoreDifferences []argoIgnoreRule `json:"ignoreDifferences"`
}

// argoRevision has Revision for an Application with one source, and Revisions for one with several.
type argoRevision struct {
	Revision  string   `json:"revision"`
	Revisions []string `json:"revisions"`
}

func (r argoRevision) joined() string { return cmp.Or(strings.Join(r.Revisions, ","), r.Revision) }

type argoResourceStatus struct {
	argoResource
	Status          string `json:"status"`
	Message         string `json:"message"`
	RequiresPruning bool   `json:"requiresPruning"`
}

type argoOperationState struct {
	Phase      string      `json:"phase"`
	StartedAt  lenientTime `json:"startedAt"`
	FinishedAt lenientTime `json:"finishedAt"`
	Operation  struct {
		Sync argoRevision `json:"sync"`
	} `json:"operation"`
	SyncResult struct {
		argoRevision
		Resources []argoResourceStatus `json:"resources"`
	} `json:"syncResult"`
}

type applicationStatus struct {
	ControllerNamespace string `json:"controllerNamespace"`
	Sync                struct {
		argoRevision
		Status SyncStatus `json:"status"`
	} `json:"sync"`
	Resources      []argoResourceStatus `json:"resources"`
	OperationState argoOperationState   `json:"operationState"`
	History        []struct {
		argoRevision
		DeployStartedAt lenientTime `json:"deployStartedAt"`
		DeployedAt      lenientTime `json:"deployedAt"`
	} `json:"history"`
}

func decodeApplication(in Encoded) (Object, error) {
	object, err := unpack[applicationSpec, applicationStatus](in)
	if err != nil {
		return nil, ErrIrrelevant
	}
	policy := object.Spec.SyncPolicy
	isAutomated := policy.Automated != nil && ptr.Deref(policy.Automated.Enabled, true)
	g := &GitOps{
		Meta:           newMeta(in, &object.Metadata),
		Automated:      isAutomated,
		CorrectsDrift:  isAutomated && policy.Automated.SelfHeal,
		KeepsIgnored:   slices.Contains(policy.SyncOptions, "RespectIgnoreDifferences=true"),
		HasUnreadRules: true,
		Resources:      object.Status.sizeResources(),
		InGit:          object.Status.resourcesInGit(),
		Deploys:        object.Status.deploys(),
	}
	g.Frozen, _ = strconv.ParseBool(object.Metadata.Annotations[skipReconcileAnnotation])
	g.ArgoCD = newApplicationState(object, g.Namespace)
	g.Failures = object.Status.OperationState.failures(g.Resources)
	for _, rule := range object.Spec.IgnoreDifferences {
		g.ignored = append(g.ignored, rule.toIgnoreRule())
	}
	if len(g.Deploys) > 0 {
		g.LastRun = g.Deploys[0].Finished
	}
	return g, nil
}

func newApplicationState(object *envelope[applicationSpec, applicationStatus], namespace string) ApplicationState {
	status := &object.Status
	operation := &status.OperationState
	controllerNamespace := cmp.Or(status.ControllerNamespace, namespace)
	compareOptions := splitOptions(object.Metadata.Annotations[CompareOptionsAnnotation])
	return ApplicationState{
		Status:   status.Sync.Status,
		Revision: status.Sync.joined(),
		LastSync: SyncOperation{
			Revision: cmp.Or(operation.SyncResult.joined(), operation.Operation.Sync.joined()),
			Phase:    operation.Phase,
			Started:  operation.StartedAt.Time,
			Finished: operation.FinishedAt.Time,
		},
		ComparesAfterAdmission: slices.Contains(compareOptions, "ServerSideDiff=true") &&
			slices.Contains(compareOptions, "IncludeMutationWebhook=true"),
		Project:     AppProjectKind.Ref(controllerNamespace, object.Spec.Project),
		Settings:    ConfigMapKind.Ref(controllerNamespace, argoCDConfigMap),
		syncOptions: object.Spec.SyncPolicy.SyncOptions,
		destination: object.Spec.Destination,
	}
}

// sizeResources returns the status of each workload, autoscaler and ServiceScale, or nil if there are none.
func (s *applicationStatus) sizeResources() map[Ref]SyncStatus {
	var resources map[Ref]SyncStatus
	for _, resource := range s.Resources {
		ref := Ref(resource.argoResource)
		isRelated := slices.ContainsFunc(RelatedKinds(), func(kind *Kind) bool { return kind.Matches(ref) })
		if !IsKnownWorkloadKind(ref) && !isRelated {
			continue
		}
		if resources == nil {
			resources = map[Ref]SyncStatus{}
		}
		resources[ref] = SyncStatus(resource.Status)
	}
	return resources
}

// resourcesInGit returns the resources that are not waiting to be pruned, or nil if the status lists none at all.
func (s *applicationStatus) resourcesInGit() sets.Set[Ref] {
	if len(s.Resources) == 0 {
		return nil
	}
	refs := sets.New[Ref]()
	for _, resource := range s.Resources {
		// While Argo CD cannot render Git, it calls every resource Unknown and due for pruning.
		hasLeftGit := resource.RequiresPruning && SyncStatus(resource.Status) == OutOfSync
		if !hasLeftGit {
			refs.Insert(Ref(resource.argoResource))
		}
	}
	return refs
}

func (s *applicationStatus) deploys() (deploys []Deploy) {
	for _, entry := range slices.Backward(s.History) {
		started := cmp.Or(entry.DeployStartedAt.Time, entry.DeployedAt.Time)
		deploys = append(deploys, Deploy{Revision: entry.joined(), Started: started, Finished: entry.DeployedAt.Time})
	}
	return deploys
}

// failures returns the objects on which the last sync failed. That record stays
// until the next sync, so an object that has since become Synced is left out.
func (o *argoOperationState) failures(resources map[Ref]SyncStatus) (failures []Failure) {
	for _, result := range o.SyncResult.Resources {
		ref := Ref(result.argoResource)
		if result.Status == "SyncFailed" && resources[ref] != Synced {
			failures = append(failures, Failure{Object: ref, Message: strings.TrimSpace(result.Message)})
		}
	}
	return failures
}

// WithArgoCDConfig returns a copy of an Application that also obeys argocd-cm and its AppProject. Either may be nil.
func (g *GitOps) WithArgoCDConfig(settings *ArgoCDSettings, project *AppProject) *GitOps {
	configured := *g
	if settings != nil {
		configured.HasUnreadRules = false
		configured.ignored = slices.Concat(g.ignored, settings.ignored)
	}
	if project != nil {
		configured.ArgoCD.Windows = project.windowsOf(g)
	}
	return &configured
}
