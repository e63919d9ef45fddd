package cli

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/servicescale/kubectl-servicescale/internal/model/intent"
	"github.com/servicescale/kubectl-servicescale/internal/model/workload"
	"github.com/servicescale/kubectl-servicescale/internal/source/dump"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
	"github.com/servicescale/kubectl-servicescale/pkg/snapshot"
)

// readServiceScales returns the valid ServiceScales in some files, each once. It checks every file, so
// that nothing is written if one is wrong. A manifest without a namespace gets the default one.
func (a *app) readServiceScales(ctx context.Context, paths []string, defaultNamespace string) ([]*v1alpha1.ServiceScale, error) {
	var manifests []*v1alpha1.ServiceScale
	collect := func(found dump.Object) error {
		encoded := workload.Encoded{APIVersion: found.APIVersion, Kind: found.Kind, Data: found.JSON}
		if err := workload.CheckNotMisspelt(encoded); err != nil {
			return err
		}
		if found.Kind != v1alpha1.Kind {
			a.warn("only ServiceScales are applied, so each %s in the files is ignored", found.Kind)
			return nil
		}
		manifest, err := a.decodeServiceScale(found)
		if err != nil {
			return err
		}
		manifest.Namespace = cmp.Or(manifest.Namespace, defaultNamespace)
		manifests, err = addManifest(manifests, manifest)
		return err
	}
	if err := dump.Walk(ctx, paths, a.In, dump.Visitor{Object: collect}); err != nil {
		return nil, err
	}
	if len(manifests) == 0 {
		return nil, fmt.Errorf("no ServiceScale is in %s", strings.Join(paths, ", "))
	}
	return manifests, nil
}

// decodeServiceScale decodes a manifest, and refuses one that is invalid or disagrees with -n.
func (a *app) decodeServiceScale(found dump.Object) (*v1alpha1.ServiceScale, error) {
	manifest, err := workload.DecodeManifest(found.APIVersion, found.JSON)
	if err != nil {
		return nil, err
	}
	if err := intent.ValidateSpec(manifest.Spec); err != nil {
		return nil, err
	}
	if err := a.checkNamespace(manifest.Name, manifest.Namespace); err != nil {
		return nil, err
	}
	return manifest, nil
}

// addManifest appends a manifest, or merges it into an earlier manifest of the same ServiceScale so that
// each is written once. It refuses two ServiceScales for one workload, and two targets for one ServiceScale.
func addManifest(manifests []*v1alpha1.ServiceScale, next *v1alpha1.ServiceScale) ([]*v1alpha1.ServiceScale, error) {
	for _, earlier := range manifests {
		if earlier.Namespace != next.Namespace {
			continue
		}
		sameName := earlier.Name == next.Name
		sameTarget := earlier.Spec.TargetRef.Kind == next.Spec.TargetRef.Kind && earlier.Spec.TargetRef.Name == next.Spec.TargetRef.Name
		if sameName && sameTarget {
			earlier.Spec = intent.Merge(earlier.Spec, next.Spec)
			return manifests, intent.ValidateSpec(earlier.Spec)
		}
		if sameName || sameTarget {
			return nil, fmt.Errorf("ServiceScale %s clashes with the earlier %s; "+
				"a workload has one ServiceScale, and a ServiceScale one target", next.Name, earlier.Name)
		}
	}
	return append(manifests, next), nil
}

// namesOfManifests returns the names to read before applying: each ServiceScale, and its target
// if that is of a built-in kind.
func namesOfManifests(manifests []*v1alpha1.ServiceScale) []snapshot.Name {
	var names []snapshot.Name
	for _, manifest := range manifests {
		names = append(names, snapshot.Name{Type: v1alpha1.Resource, Name: manifest.Name, Namespace: manifest.Namespace})
		target := manifest.Spec.TargetRef
		kind := workload.KindOf(workload.NewRef(target.APIVersion, target.Kind, "", ""))
		if kind != nil {
			names = append(names, snapshot.Name{Type: kind.Resource, Name: target.Name, Namespace: manifest.Namespace})
		}
	}
	return names
}

// hasFutureExpiry reports whether any intent of the manifests has yet to expire.
func hasFutureExpiry(manifests []*v1alpha1.ServiceScale, now time.Time) bool {
	for _, manifest := range manifests {
		for _, in := range manifest.Spec.Intents {
			if in.ExpiresAt != nil && !intent.HasExpired(in, now) {
				return true
			}
		}
	}
	return false
}
