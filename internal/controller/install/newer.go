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

// checkNotNewer fails if the installed CRD can store something that this plugin's cannot.
// It goes by content, since a CRD may come from Git with no release's name on it.
func checkNotNewer(installed *apiextensionsv1.CustomResourceDefinition) error {
	ours := &apiextensionsv1.CustomResourceDefinition{}
	if err := yaml.Unmarshal([]byte(CRD), ours); err != nil {
		return err
	}
	extra := additions(installed, ours)
	if len(extra) == 0 {
		return nil
	}
	return fmt.Errorf("the cluster's ServiceScale CRD is newer than this plugin: it has %s, "+
		"which a downgrade would drop from stored ServiceScales; "+
		"nothing was installed, so upgrade the plugin and run this again", text.Few(extra))
}

// additions lists what installed can store and ours cannot.
func additions(installed, ours *apiextensionsv1.CustomResourceDefinition) (extra []string) {
	ourSchemas := map[string]*apiextensionsv1.JSONSchemaProps{}
	for _, version := range ours.Spec.Versions {
		ourSchemas[version.Name] = version.Schema.OpenAPIV3Schema
	}
	for _, version := range installed.Spec.Versions {
		ourSchema, isKnown := ourSchemas[version.Name]
		if !isKnown {
			extra = append(extra, "version "+version.Name)
		} else if version.Schema != nil {
			extra = append(extra, schemaAdditions("", version.Schema.OpenAPIV3Schema, ourSchema)...)
		}
	}
	return extra
}

// schemaAdditions lists the fields and enum values, at a path and beneath it, that only the installed schema allows.
func schemaAdditions(path string, installed, ours *apiextensionsv1.JSONSchemaProps) (extra []string) {
	name := strings.TrimPrefix(path, ".")
	switch {
	case installed == nil:
		return nil
	case ours == nil:
		return []string{"the field " + name}
	case keepsUnknownFields(installed) && !keepsUnknownFields(ours):
		return []string{"fields of any name at ." + name}
	}
	for _, value := range installed.Enum {
		if !allowsValue(ours, value) {
			extra = append(extra, fmt.Sprintf("the value %s of %s", value.Raw, name))
		}
	}
	installedChildren := children(installed)
	ourChildren := children(ours)
	for _, step := range slices.Sorted(maps.Keys(installedChildren)) {
		extra = append(extra, schemaAdditions(path+step, installedChildren[step], ourChildren[step])...)
	}
	return extra
}

func keepsUnknownFields(schema *apiextensionsv1.JSONSchemaProps) bool {
	return ptr.Deref(schema.XPreserveUnknownFields, false)
}

// allowsValue reports whether a schema has no enum, or has the value in its enum.
func allowsValue(schema *apiextensionsv1.JSONSchemaProps, value apiextensionsv1.JSON) bool {
	isValue := func(allowed apiextensionsv1.JSON) bool { return slices.Equal(allowed.Raw, value.Raw) }
	return len(schema.Enum) == 0 || slices.ContainsFunc(schema.Enum, isValue)
}

// children returns the schemas directly beneath one, by the step that a path takes to each.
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
