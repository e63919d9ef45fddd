package nodescaler

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

// The API group of the NodeClass of EKS Auto Mode, and the label that is "auto" on its nodes.
const eksAutoModeGroup, eksComputeTypeLabel = "eks.amazonaws.com", "eks.amazonaws.com/compute-type"

// labelAliases maps deprecated labels, and those of CSI drivers, to the labels that Karpenter takes them for.
var labelAliases = map[string]string{
	"beta.kubernetes.io/arch":           corev1.LabelArchStable,
	"beta.kubernetes.io/os":             corev1.LabelOSStable,
	corev1.LabelInstanceType:            corev1.LabelInstanceTypeStable,
	corev1.LabelFailureDomainBetaRegion: corev1.LabelTopologyRegion,
	corev1.LabelFailureDomainBetaZone:   corev1.LabelTopologyZone,
	"topology.ebs.csi.aws.com/zone":     corev1.LabelTopologyZone,
	"topology.disk.csi.azure.com/zone":  corev1.LabelTopologyZone,
}

// wellKnownLabels are those of Karpenter itself, and then those of its providers that no prefix covers.
var wellKnownLabels = []string{
	corev1.LabelArchStable,
	corev1.LabelOSStable,
	corev1.LabelWindowsBuild,
	corev1.LabelInstanceTypeStable,
	corev1.LabelTopologyRegion,
	corev1.LabelTopologyZone,
	"karpenter.sh/capacity-type",

	"topology.k8s.aws/zone-id",
	"nvidia.com/gpu.present",
	"kubernetes.azure.com/cluster",
	"kubernetes.azure.com/fips_enabled",
	"kubernetes.azure.com/mode",
	"kubernetes.azure.com/os-sku",
	"kubernetes.azure.com/priority",
	"kubernetes.azure.com/scalesetpriority",
}

// wellKnownPrefixes start the labels by which the providers describe an instance. Each release adds to those.
var wellKnownPrefixes = []string{
	"karpenter.k8s.aws/",
	"karpenter.azure.com/",
	"kubernetes.azure.com/sku-",
	"eks.amazonaws.com/instance-",
}

// isWellKnown reports whether Karpenter can give a node a label that its NodePool does not define.
func isWellKnown(label string) bool {
	startsLabel := func(prefix string) bool { return strings.HasPrefix(label, prefix) }
	return slices.Contains(wellKnownLabels, label) || slices.ContainsFunc(wellKnownPrefixes, startsLabel)
}
