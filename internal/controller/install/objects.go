package install

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/dynamic"

	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// read returns an object in its own type, or nil if it does not exist.
func read[T any](ctx context.Context, in *Installer, resource dynamic.ResourceInterface, name string) (*T, error) {
	object, err := resource.Get(ctx, name, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		return nil, nil
	}
	if err != nil {
		return nil, in.client.Explain(ctx, err)
	}
	typed := new(T)
	return typed, runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, typed)
}

// applyAll applies the manifests in order, and reports each.
func (in *Installer) applyAll(ctx context.Context, manifests Manifests) error {
	// A dry run cannot check objects in a namespace that it only pretended to create.
	pretendedNamespaces := sets.New[string]()
	for _, m := range manifests {
		if pretendedNamespaces.Has(m.GetNamespace()) {
			in.report(m.String(), resultCreated)
			continue
		}
		result, err := in.apply(ctx, m)
		if err != nil {
			return fmt.Errorf("cannot apply %s: %w", m, in.client.Explain(ctx, err))
		}
		if in.isDryRun() && m.GetKind() == "Namespace" && result == resultCreated {
			pretendedNamespaces.Insert(m.GetName())
		}
		in.report(m.String(), result)
	}
	return nil
}

// apply makes one server-side apply, and says what became of the object.
func (in *Installer) apply(ctx context.Context, m manifest) (result string, err error) {
	resource := m.resource(in.dynamic, m.GetNamespace())
	before, err := resource.Get(ctx, m.GetName(), metav1.GetOptions{})
	isNew := apierrors.IsNotFound(err)
	if err != nil && !isNew {
		return "", err
	}
	after, err := resource.Apply(ctx, m.GetName(), m.Unstructured, in.applyOptions())
	switch {
	case err != nil:
		return "", err
	case isNew:
		return resultCreated, nil
	case equality.Semantic.DeepEqual(installedFields(before), installedFields(after)):
		return resultUnchanged, nil
	}
	return resultConfigured, nil
}

func (in *Installer) applyOptions() metav1.ApplyOptions {
	return metav1.ApplyOptions{FieldManager: v1alpha1.FieldManager, Force: true, DryRun: in.dryRun}
}

// installedFields returns an object's labels and content, without what other controllers change between two requests.
func installedFields(object *unstructured.Unstructured) map[string]any {
	content := maps.Clone(object.Object)
	content["metadata"] = object.GetLabels()
	delete(content, "status")
	delete(content, "secrets")
	delete(content, "imagePullSecrets")
	return content
}

// findInstalled returns the objects with a manifest's kind and name that install made, in any namespace.
func (in *Installer) findInstalled(ctx context.Context, m manifest) (Manifests, error) {
	list, err := m.resource(in.dynamic, metav1.NamespaceAll).List(ctx, metav1.ListOptions{
		LabelSelector: ownerLabel + "=" + ownerValue,
		FieldSelector: fields.OneTermEqualSelector("metadata.name", m.GetName()).String(),
	})
	if err != nil {
		return nil, fmt.Errorf("cannot look for %s: %w", m, in.client.Explain(ctx, err))
	}
	return manifestsIn(list), nil
}

func manifestsIn(list *unstructured.UnstructuredList) (manifests Manifests) {
	for i := range list.Items {
		manifests = append(manifests, manifest{Unstructured: &list.Items[i]})
	}
	return manifests
}

// deleteInstalled deletes the objects with a manifest's kind and name that install made, in any namespace.
func (in *Installer) deleteInstalled(ctx context.Context, m manifest) error {
	installed, err := in.findInstalled(ctx, m)
	if err != nil {
		return err
	}
	return in.deleteAll(ctx, installed)
}

// deletePolicies deletes the installed objects of an admission policy, last first. It passes over
// a kind that the cluster does not serve.
func (in *Installer) deletePolicies(ctx context.Context, manifests Manifests) error {
	for _, m := range slices.Backward(manifests) {
		if err := in.deleteInstalled(ctx, m); err != nil && !apierrors.IsNotFound(err) {
			return err
		}
	}
	return nil
}

// deleteAll deletes objects that were read from the cluster, and reports each. It ignores those that are already gone.
func (in *Installer) deleteAll(ctx context.Context, objects Manifests) error {
	for _, object := range objects {
		options := metav1.DeleteOptions{DryRun: in.dryRun, Preconditions: metav1.NewUIDPreconditions(string(object.GetUID()))}
		err := object.resource(in.dynamic, object.GetNamespace()).Delete(ctx, object.GetName(), options)
		if apierrors.IsNotFound(err) {
			continue
		}
		if err != nil {
			return fmt.Errorf("cannot delete %s: %w", object, in.client.Explain(ctx, err))
		}
		in.deleted++
		in.report(object.String(), resultDeleted)
	}
	return nil
}
