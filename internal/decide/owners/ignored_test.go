package owners

import (
	"fmt"
	"testing"

	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
)

func TestTheEndOfAnIntentThatArgoCDIgnored(t *testing.T) {
	const (
		selfHeal  = "syncPolicy: {automated: {selfHeal: true}, syncOptions: [RespectIgnoreDifferences=true]}"
		byHand    = "syncPolicy: {syncOptions: [RespectIgnoreDifferences=true]}"
		byManager = ", ignoreDifferences: [{group: '*', kind: '*', managedFieldsManagers: [servicescale]}]"
		always    = ", ignoreDifferences: [{group: apps, kind: Deployment, jsonPointers: [/spec/replicas]}]"
		// The pin was written at 23:00.
		before, after = "2029-12-31T22:00:00Z", "2029-12-31T23:30:00Z"
	)
	application := func(spec, revision, deployedAt string) []workload.Object {
		const format = `{metadata: {name: shop, namespace: argocd}, spec: {%s},
  status: {sync: {status: Synced, revision: %s}, history: [{revision: a, deployStartedAt: %q, deployedAt: %[3]q}]}}`
		return []workload.Object{decode(t, "argoproj.io/v1alpha1", "Application", fmt.Sprintf(format, spec, revision, deployedAt))}
	}
	ourWrite := `{manager: servicescale, operation: Update, time: '2029-12-31T23:00:00Z', fieldsV1: {` + ownsCount +
		`, f:metadata: {f:annotations: {f:servicescale.dev/replicas: {}, f:servicescale.dev/count: {}}}}}`
	at10 := func(intents, recordedManifest string, others []workload.Object) scene {
		annotations := wrote("10", recordedManifest) + ", argocd.argoproj.io/tracking-id: 'shop:apps/Deployment:shop/web'" + lastApplied(`"replicas":10`)
		return scene{intents: intents, live: 10, annotations: annotations, managers: managers{ourWrite}, others: others}
	}
	const hadCount = `,"lastApplied":2`
	run(t, scenes{
		"no commit since":                {at10(recorded, hadCount, application(selfHeal+byManager, "a", before)), "Reconciler"},
		"a sync since":                   {at10(recorded, hadCount, application(selfHeal+byManager, "a", after)), "at rest, follows 10"},
		"a commit that needed no sync":   {at10(recorded, hadCount, application(selfHeal+byManager, "b", before)), "at rest, follows 10"},
		"the intent is still in force":   {at10(pinned, hadCount, application(selfHeal+byManager, "b", after)), "Reconciler"},
		"Git has no count to apply":      {at10(recorded, "", application(selfHeal+byManager, "b", after)), "Reconciler"},
		"the rule outlasts our marks":    {at10(recorded, hadCount, application(selfHeal+always, "b", after)), "Reconciler"},
		"only a person would sync it":    {at10(recorded, hadCount, application(byHand+byManager, "b", after)), "Reconciler, in doubt"},
		"the Application cannot be read": {at10(recorded, hadCount, nil), "Reconciler"},
	})
}
