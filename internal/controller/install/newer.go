package install

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/yaml"

	"github.com/servicescale/kubectl-servicescale/internal/text"
)

// checkNotNewer goes by content, since a CRD may come from Git with no release's name on it.
func checkNotNewer(installed *apiextensionsv1.CustomResourceDefinition) error {
	if installed == nil {
		return nil
	}
	ours := &apiextensionsv1.CustomResourceDefinition{}
	if err := yaml.Unmarshal([]byte(CRD), ours); err != nil {
		return err
	}
	if extra := additions(installed, ours); len(extra) > 0 {
		return fmt.Errorf("the cluster's ServiceScale CRD is newer than this plugin: it has %s, which a downgrade would drop from stored ServiceScales; "+
			"nothing was installed, so upgrade the plugin and run this again", text.Few(extra))
	}
	return nil
}

// additions lists what installed can store and ours cannot.
func additions(installed, ours *apiextensionsv1.CustomResourceDefinition) (extra []string) {
	for i := range installed.Spec.Versions {
		version := &installed.Spec.Versions[i]
		own := slices.IndexFunc(ours.Spec.Versions, func(v apiextensionsv1.CustomResourceDefinitionVersion) bool { return v.Name == version.Name })
		if own < 0 {
			extra = append(extra, "version "+version.Name)
		} else if version.Schema != nil {
			extra = append(extra, schemaAdditions("", version.Schema.OpenAPIV3Schema, ours.Spec.Versions[own].Schema.OpenAPIV3Schema)...)
		}
	}
	return extra
}

func schemaAdditions(path string, installed, ours *apiextensionsv1.JSONSchemaProps) (extra []string) {
	name := strings.TrimPrefix(path, ".")
	switch {
	case installed == nil:
		return nil
	case ours == nil:
		return []string{"the field " + name}
	case ptr.Deref(installed.XPreserveUnknownFields, false) && !ptr.Deref(ours.XPreserveUnknownFields, false):
		return []string{"fields of any name at ." + name}
	}
	for _, value := range installed.Enum {
		if len(ours.Enum) > 0 && !slices.ContainsFunc(ours.Enum, func(own apiextensionsv1.JSON) bool { return slices.Equal(own.Raw, value.Raw) }) {
			extra = append(extra, fmt.Sprintf("the value %s of %s", value.Raw, name))
		}
	}
	own, theirs := children(ours), children(installed)
	for _, step := range slices.Sorted(maps.Keys(theirs)) {
		extra = append(extra, schemaAdditions(path+step, theirs[step], own[step])...)
	}
	return extra
}

// children returns the schemas beneath one, by the step that a path takes to each.
func children(schema *apiextensionsv1.JSONSchemaProps) map[string]*apiextensionsv1.JSONSchemaProps {
	all := map[string]*apiextensionsv1.JSONSchemaProps{}
	for name := range schema.Properties {
		all["."+name] = new(schema.Properties[name])
	}
	if schema.AdditionalProperties != nil {
		all[".*"] = schema.AdditionalProperties.Schema
	}
	if schema.Items != nil {
		all["[*]"] = schema.Items.Schema
	}
	return all
}
