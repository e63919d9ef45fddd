package workload

import (
	"cmp"
	"strings"
)

// Definition is what a CustomResourceDefinition says of its kind.
type Definition struct {
	Kind *Kind
	// SpecPath and StatusPath are those of its scale subresource, as in "spec.instances". They are empty without one.
	SpecPath, StatusPath string
}

// IsDefinition reports whether a reference is to a CustomResourceDefinition.
func IsDefinition(ref Ref) bool {
	return ref.Group == "apiextensions.k8s.io" && ref.Kind == "CustomResourceDefinition"
}

// DecodeDefinition summarizes a CustomResourceDefinition in JSON. It is not ok if that cannot be decoded.
func DecodeDefinition(data []byte) (definition Definition, ok bool) {
	var crd struct {
		Spec struct {
			Group string `json:"group"`
			Names struct {
				Kind       string   `json:"kind"`
				Plural     string   `json:"plural"`
				ShortNames []string `json:"shortNames"`
			} `json:"names"`
			Versions []struct {
				Name         string `json:"name"`
				Subresources struct {
					Scale struct {
						SpecPath   string `json:"specReplicasPath"`
						StatusPath string `json:"statusReplicasPath"`
					} `json:"scale"`
				} `json:"subresources"`
			} `json:"versions"`
		} `json:"spec"`
	}
	if unmarshalJSON(data, &crd) != nil {
		return Definition{}, false
	}
	names := crd.Spec.Names
	definition.Kind = &Kind{Group: crd.Spec.Group, Name: names.Kind, Resource: names.Plural, ShortNames: names.ShortNames}
	for _, version := range crd.Spec.Versions {
		scale := version.Subresources.Scale
		definition.Kind.Versions = append(definition.Kind.Versions, version.Name)
		definition.SpecPath = cmp.Or(definition.SpecPath, strings.TrimPrefix(scale.SpecPath, "."))
		definition.StatusPath = cmp.Or(definition.StatusPath, strings.TrimPrefix(scale.StatusPath, "."))
	}
	return definition, true
}
