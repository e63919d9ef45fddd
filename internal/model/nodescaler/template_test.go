package nodescaler

import (
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"
)

// expressions turns "size Gt 2; zone In a b" into a YAML list of requirements.
func expressions(short string) string {
	var items []string
	for requirement := range strings.SplitSeq(short, ";") {
		words := strings.Fields(requirement)
		values := ""
		for _, value := range words[2:] {
			values += "'" + value + "',"
		}
		items = append(items, "{key: "+words[0]+", operator: "+words[1]+", values: ["+values+"]}")
	}
	return "[" + strings.Join(items, ",") + "]"
}

// offers returns a template with some requirements.
func offers(short string) string { return "spec: {requirements: " + expressions(short) + "}" }

// needs returns a pod's required node affinity, with a term for each alternative.
func needs(alternatives ...string) string {
	var terms []string
	for _, short := range alternatives {
		terms = append(terms, "{matchExpressions: "+expressions(short)+"}")
	}
	return needsTerms(strings.Join(terms, ","))
}

func needsTerms(terms string) string {
	return "affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [" + terms + "]}}}"
}

func TestAccepts(t *testing.T) {
	const (
		ofTeamA  = "metadata: {labels: {team: a}}"
		tainted  = "spec: {taints: [{key: gpu, value: a, effect: NoSchedule}]}"
		onEC2    = "spec: {nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: default}}"
		autoMode = "spec: {nodeClassRef: {group: eks.amazonaws.com, kind: NodeClass, name: default}}"
	)
	tests := []struct {
		name, template, pod string
		want                bool
	}{
		{"no demands", "", "", true},
		{"the template's label", ofTeamA, "nodeSelector: {team: a}", true},
		{"another value", ofTeamA, "nodeSelector: {team: b}", false},
		{"this pool", "", "nodeSelector: {karpenter.sh/nodepool: general}", true},
		{"another pool", "", "nodeSelector: {karpenter.sh/nodepool: batch}", false},
		{"no pool", "", needs("karpenter.sh/nodepool DoesNotExist"), false},
		{"its node class", onEC2, "nodeSelector: {karpenter.k8s.aws/ec2nodeclass: default}", true},
		{"another node class", onEC2, "nodeSelector: {karpenter.k8s.aws/ec2nodeclass: large}", false},
		{"EKS Auto Mode", autoMode, "nodeSelector: {eks.amazonaws.com/compute-type: auto}", true},
		{"not EKS Auto Mode", autoMode, needs("eks.amazonaws.com/compute-type NotIn auto"), false},
		{"a managed node group", autoMode, "nodeSelector: {eks.amazonaws.com/nodegroup: a}", false},

		{"undefined custom label", "", "nodeSelector: {team: a}", false},
		{"undefined custom label must exist", "", needs("team Exists"), false},
		{"undefined custom label is avoided", "", needs("team NotIn a; disk DoesNotExist"), true},
		{"undefined well-known label", "", "nodeSelector: {topology.kubernetes.io/zone: a}", true},
		{"undefined label of a provider", "", needs("karpenter.k8s.aws/instance-cpu Gt 8"), true},
		{"well-known label ruled out", offers("kubernetes.io/arch In amd64"), "nodeSelector: {kubernetes.io/arch: arm64}", false},
		{"alias", offers("kubernetes.io/arch In amd64"), "nodeSelector: {beta.kubernetes.io/arch: amd64}", true},
		{"alias ruled out", offers("beta.kubernetes.io/arch In amd64"), "nodeSelector: {kubernetes.io/arch: arm64}", false},

		{"lists overlap", offers("team In a b"), needs("team In b c"), true},
		{"all excluded", offers("team In a b"), needs("team NotIn a b"), false},
		{"one value must meet all", offers("team In a b"), needs("team NotIn a; team NotIn b"), false},
		{"any value", offers("team Exists"), "nodeSelector: {team: a}", true},
		{"any value but some", offers("team Exists"), needs("team NotIn 0 1"), true},
		{"excluded by the pool", offers("team NotIn a"), "nodeSelector: {team: a}", false},
		{"both allow absence", offers("team NotIn a"), needs("team DoesNotExist"), true},
		{"the pool sets it", offers("team Exists"), needs("team DoesNotExist"), false},
		{"the pool never sets it", offers("team DoesNotExist"), needs("team Exists"), false},
		{"a number between", offers("size Gt 2"), needs("size Lt 4"), true},
		{"no number between", offers("size Gt 2"), needs("size Lt 3"), false},
		{"inclusive bounds", offers("size Gte 3; size Lte 3"), needs("size Exists"), true},
		{"the only number is excluded", offers("size Gte 3; size Lte 3"), needs("size NotIn 3"), false},
		{"no number is greater", offers("size Gt 9223372036854775807"), needs("size Exists"), false},
		{"not a number", offers("size Gt 2"), "nodeSelector: {size: large}", false},
		{"a bound without a value", offers("size Gt"), "nodeSelector: {size: '3'}", false},
		{"an unknown operator", offers("size Near 3"), "nodeSelector: {size: '3'}", false},

		{"the second term", ofTeamA, needs("team In b", "team In a"), true},
		{"selector against term", offers("team In a b"), "nodeSelector: {team: a}, " + needs("team In b"), false},
		{"an empty term", "", needsTerms("{}"), false},
		{"a preference", "", "affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {matchExpressions: " + expressions("team In a") + "}}]}}", true},

		{"node name", "", "nodeName: a", false},
		{"node name in a term", ofTeamA, needsTerms("{matchFields: " + expressions("metadata.name In a") + ", matchExpressions: " + expressions("team In a") + "}"), false},
		{"hostname", "", "nodeSelector: {kubernetes.io/hostname: a}", false},
		{"hostname avoided", "", needs("kubernetes.io/hostname NotIn a"), false},
		{"hostname in another term", ofTeamA, needs("team In a", "kubernetes.io/hostname In a"), false},

		{"taint", tainted, "", false},
		{"taint tolerated", tainted, "tolerations: [{key: gpu, operator: Exists}]", true},
		{"another value tolerated", tainted, "tolerations: [{key: gpu, value: b}]", false},
		{"PreferNoSchedule", "spec: {taints: [{key: gpu, effect: PreferNoSchedule}]}", "", true},
		{"startup taint", "spec: {startupTaints: [{key: cni, effect: NoExecute}]}", "", true},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			pool := poolFromYAML(t, v1Pool+"spec: {template: {"+test.template+"}}")
			var spec corev1.PodSpec
			if err := yaml.UnmarshalStrict([]byte("{"+test.pod+"}"), &spec); err != nil {
				t.Fatal(err)
			}
			if got := pool.Accepts(&spec); got != test.want {
				t.Errorf("Accepts is %t, want %t", got, test.want)
			}
		})
	}
}
