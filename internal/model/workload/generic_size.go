package workload

import (
	"cmp"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Size is a field that says how many pods there should be.
type Size struct {
	Path     string
	Replicas int32
}

// sizeKeys are the usual names of a Size, the likeliest first.
var sizeKeys = []string{
	"replicas", "instances", "size", "replicaCount", "numberOfInstances", "clusterSize",
	"members", "count", "nodeCount", "nodes", "servers",
}

// Sizes returns the fields of the spec that are named like a size. The shallowest come first.
func (g *Generic) Sizes() []Size {
	var sizes []Size
	for _, key := range sizeKeys {
		for _, setting := range g.Settings {
			replicas, isCount := ParseCount(setting.Value)
			if isCount && setting.IsOfSpec() && setting.Key() == key {
				sizes = append(sizes, Size{Path: setting.Path, Replicas: replicas})
			}
		}
	}
	slices.SortStableFunc(sizes, func(a, b Size) int { return cmp.Compare(a.depth(), b.depth()) })
	return sizes
}

// TopLevelSize returns the likeliest size that is directly in the spec, or nil.
func (g *Generic) TopLevelSize() *Size {
	if sizes := g.Sizes(); len(sizes) > 0 && sizes[0].IsTopLevel() {
		return &sizes[0]
	}
	return nil
}

func (s Size) depth() int { return strings.Count(s.Path, ".") }

// IsTopLevel reports whether the field is directly in the spec, and so is about the whole object.
func (s Size) IsTopLevel() bool { return isTopLevel(s.Path) }

// noteOwnersOfSize finds the field managers of a size that has another name than replicas.
func (g *Generic) noteOwnersOfSize(meta *metav1.ObjectMeta) {
	size := g.TopLevelSize()
	if size == nil || size.Path == "spec.replicas" {
		return
	}
	for i := range meta.ManagedFields {
		if entry := &meta.ManagedFields[i]; mayOwnSpec(entry) && fieldsOf(entry).has(strings.Split(size.Path, ".")...) {
			g.FieldOwners = append(g.FieldOwners, newFieldOwner(entry))
		}
	}
}
