package history

import "github.com/servicescale/kubectl-servicescale/pkg/api/v1alpha1"

// labelling has the product give web just these labels, with any value, and change nothing else.
func labelling(keys ...string) func(*story) {
	return func(s *story) {
		s.target.Labels = labelsOf(keys...)
		s.putByProduct(s.target)
	}
}

func labelsOf(keys ...string) map[string]string {
	labels := map[string]string{}
	for _, key := range keys {
		labels[key] = "1"
	}
	return labels
}

var (
	guard   = labelling(v1alpha1.GuardedLabel)
	unlabel = labelling()
)

func goodStoriesOfLabels() map[string]func(*story) {
	return map[string]func(*story){
		"a label that comes and goes": inOrder(adopt, holding(3), guard, giveBack, unlabel, letGo),
		"a label is taken off a person's count": inOrder(
			guard, scaling(Person, 4), unlabel, withholding(reasonOverwriteWithheld, 2),
		),
	}
}

func breachesOfLabels() []breach {
	addUsersLabel := func(s *story) {
		s.target.Labels = labelsOf("app")
		s.put(s.target)
	}
	leaveLabelOnServiceScale := func(s *story) {
		s.scale.Labels = labelsOf(v1alpha1.GuardedLabel)
		s.put(s.scale)
	}
	leaveLabelOnHPA := func(s *story) {
		s.floor()
		s.hpa.Labels = labelsOf(v1alpha1.AskedLabelPrefix + "minReplicas")
		s.unfloor(Bounds{1, 5})
	}
	labelHPA := func(s *story) {
		s.floor()
		s.hpa.Labels = labelsOf("app")
		s.putByProduct(s.hpa)
	}
	labelReplicaSet := func(s *story) {
		s.drift()
		s.rs.Labels = labelsOf(v1alpha1.GuardedLabel)
		s.repair(3)
	}
	resizeUnannotated := func(s *story) { s.target.Replicas = 3 }
	return []breach{
		{"a label stays", LeftAtRest, "still has servicescale.dev/guarded", inOrder(adopt, holding(3), guard, giveBack, letGo)},
		{"a label stays on the ServiceScale", LeftAtRest, "still has servicescale.dev/guarded", inOrder(adopt, leaveLabelOnServiceScale)},
		{"a label stays on the HPA", LeftAtRest, "still has servicescale.dev/asked-minReplicas", leaveLabelOnHPA},
		{"a user's label is added", CountsRight, "changed more", labelling("app")},
		{"an unknown label is added", CountsRight, "changed more", labelling(v1alpha1.Group + "/tier")},
		{"a user's label is removed", CountsRight, "changed more", inOrder(addUsersLabel, unlabel)},
		{"a user's label is added to the HPA", CountsRight, "changed more", labelHPA},
		{"a repair adds a label", RepairsMinimal, "changed more", labelReplicaSet},
		{"a count changes as a label goes", CountsRight, "is annotated with", inOrder(guard, resizeUnannotated, unlabel)},
		{"a person's count is the product's once a label goes", PeopleHeeded, "lowered a person's count", inOrder(
			guard, scaling(Person, 4), unlabel, reconciling(2),
		)},
	}
}
