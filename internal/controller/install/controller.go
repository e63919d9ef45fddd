package install

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/servicescale/kubectl-servicescale/internal/source/lease"
	"github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"
)

// InstalledFlags returns the Flags of the controller in the cluster, if there is one. It
// fails under a newer CRD, whose controller's flags would be refused with the wrong advice.
func (in *Installer) InstalledFlags(ctx context.Context) ([]string, error) {
	installed, err := in.readCRD(ctx)
	if err := cmp.Or(err, checkNotNewer(installed)); err != nil {
		return nil, err
	}
	deployments := in.dynamic.Resource(appsv1.SchemeGroupVersion.WithResource("deployments")).Namespace(lease.SystemNamespace)
	deployment, err := read[appsv1.Deployment](ctx, in, deployments, lease.Name)
	if err != nil {
		return nil, fmt.Errorf("cannot read the installed controller: %w", err)
	}
	return flagsOf(cmp.Or(deployment, &appsv1.Deployment{})), nil
}

func flagsOf(deployment *appsv1.Deployment) []string {
	standard := standardArgs()
	for _, container := range deployment.Spec.Template.Spec.Containers {
		if args := container.Args; container.Name == "controller" {
			for len(args) > 0 && len(standard) > 0 && args[0] == standard[0] {
				args, standard = args[1:], standard[1:]
			}
			return args
		}
	}
	return nil
}

// ApplyController creates or updates the controller and the roles. The Deployment comes
// last, so it never starts without its rights.
func (in *Installer) ApplyController(ctx context.Context, c *Controller) error {
	manifests, err := c.Manifests()
	if err != nil {
		return err
	}
	if err := in.applyAll(ctx, manifests); err != nil {
		return err
	}
	// A controller with another scope had its rights to a Lease elsewhere.
	for _, m := range manifests {
		if kind := m.GetKind(); kind == "Role" || kind == "RoleBinding" {
			if err := in.deleteOwn(ctx, m, metav1.NamespaceAll, m.GetNamespace()); err != nil {
				return err
			}
		}
	}
	return nil
}

func (in *Installer) applyAll(ctx context.Context, manifests Manifests) (err error) {
	// A dry run cannot check objects against what it only pretended to create.
	pretended := map[string]bool{}
	for _, m := range manifests {
		result := "created"
		if !pretended["namespace/"+m.GetNamespace()] {
			if result, err = in.apply(ctx, m); err != nil {
				return fmt.Errorf("cannot apply %s: %w", m, in.client.Explain(ctx, err))
			}
		}
		pretended[m.String()] = in.dryRun != nil && result == "created"
		in.report(m.String(), result)
	}
	return nil
}

func (in *Installer) apply(ctx context.Context, m manifest) (result string, err error) {
	resource := m.resource(in.dynamic, m.GetNamespace())
	before, err := resource.Get(ctx, m.GetName(), metav1.GetOptions{})
	if err != nil && !apierrors.IsNotFound(err) {
		return "", err
	}
	existed := err == nil
	after, err := resource.Apply(ctx, m.GetName(), m.Unstructured, metav1.ApplyOptions{FieldManager: v1alpha1.FieldManager, Force: true, DryRun: in.dryRun})
	switch {
	case err != nil:
		return "", err
	case !existed:
		return "created", nil
	case equality.Semantic.DeepEqual(intended(before), intended(after)):
		return "unchanged", nil
	}
	return "configured", nil
}

// intended leaves out what other controllers change between two requests.
func intended(object *unstructured.Unstructured) map[string]any {
	object.Object["metadata"] = object.GetLabels()
	delete(object.Object, "status")
	delete(object.Object, "secrets")
	delete(object.Object, "imagePullSecrets")
	return object.Object
}

// deleteOwn deletes the objects of a manifest's kind and name that install made,
// in one namespace or all, sparing those of the namespace keep.
func (in *Installer) deleteOwn(ctx context.Context, m manifest, namespace, keep string) error {
	list, err := m.resource(in.dynamic, namespace).List(ctx, metav1.ListOptions{
		LabelSelector: ownerLabel + "=" + ownerValue, FieldSelector: fields.OneTermEqualSelector("metadata.name", m.GetName()).String(),
	})
	if err != nil {
		return fmt.Errorf("cannot look for %s: %w", m, in.client.Explain(ctx, err))
	}
	for i := range list.Items {
		if found := (manifest{&list.Items[i]}); keep == "" || found.GetNamespace() != keep {
			if err := in.delete(ctx, found); err != nil {
				return err
			}
		}
	}
	return nil
}

func (in *Installer) delete(ctx context.Context, m manifest) error {
	err := m.resource(in.dynamic, m.GetNamespace()).Delete(ctx, m.GetName(), metav1.DeleteOptions{
		DryRun: in.dryRun, Preconditions: metav1.NewUIDPreconditions(string(m.GetUID())),
	})
	if err == nil {
		in.deleted++
		in.report(m.String(), "deleted")
	} else if !apierrors.IsNotFound(err) {
		return fmt.Errorf("cannot delete %s: %w", m, in.client.Explain(ctx, err))
	}
	return nil
}

// DeleteController removes what ApplyController made, and the controllers' Leases. It leaves
// the namespace, which may hold other people's objects, and reports whether there
// was a controller.
func (in *Installer) DeleteController(ctx context.Context) (existed bool, err error) {
	manifests, err := defaultController().Manifests()
	if err != nil {
		return false, err
	}
	before := in.deleted
	for _, m := range slices.Backward(manifests) {
		if m.GetKind() == "Namespace" {
			continue
		}
		if err := in.deleteOwn(ctx, m, metav1.NamespaceAll, ""); err != nil {
			return false, err
		}
	}
	if in.deleted == before {
		return false, nil
	}
	return true, in.deleteLeases(ctx)
}

// deleteLeases comes after the rights to make them again are gone.
func (in *Installer) deleteLeases(ctx context.Context) error {
	own := defaultController().Lease
	list, err := in.dynamic.Resource(coordinationv1.SchemeGroupVersion.WithResource("leases")).
		List(ctx, metav1.ListOptions{LabelSelector: labels.FormatLabels(own.Labels)})
	if err != nil {
		return fmt.Errorf("cannot look for the controller's Lease: %w", in.client.Explain(ctx, err))
	}
	for i := range list.Items {
		if err := in.delete(ctx, manifest{&list.Items[i]}); err != nil {
			return err
		}
	}
	return nil
}
