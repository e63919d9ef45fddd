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

var unlabel = labelling()

// labelTarget gives web the labels that go with a count, without storing it.
func (s *story) labelTarget() {
	s.target.Labels = map[string]string{v1alpha1.GuardedLabel: s.target.UID}
	if s.HasHold && s.scale.hasTemporaryIntent(s.now().Time) {
		s.target.Labels[v1alpha1.HeldLabel] = s.target.UID
	}
}

func goodStoriesOfLabels() map[string]func(*story) {
	return map[string]func(*story){
		"a label goes before the annotations":   inOrder(adopt, holding(3), giveBack, unlabel, letGo),
		"a label is taken off a person's count": inOrder(scaling(Person, 4), unlabel, withholding(reasonOverwriteWithheld, 2)),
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
	unlabelServiceScale := func(s *story) {
		s.scale.Labels = nil
		s.put(s.scale)
	}
	resizeUnannotated := func(s *story) { s.target.Replicas = 3 }
	return []breach{
		{"a label stays", LeftAtRest, "still has servicescale.dev/guarded", inOrder(adopt, holding(3), giveBack, letGo, labelling(v1alpha1.GuardedLabel))},
		{"a label stays on the ServiceScale", LeftAtRest, "still has servicescale.dev/guarded", inOrder(adopt, leaveLabelOnServiceScale)},
		{"a label stays on the HPA", LeftAtRest, "still has servicescale.dev/asked-minReplicas", leaveLabelOnHPA},
		{"the workload is not guarded", Converges, "lacks the guard's label", unlabel},
		{"the ServiceScale is not guarded", Converges, "lacks the guard's label", unlabelServiceScale},
		{"a user's label is added", CountsRight, "changed more", labelling("app")},
		{"an unknown label is added", CountsRight, "changed more", labelling(v1alpha1.Group + "/tier")},
		{"a user's label is removed", CountsRight, "changed more", inOrder(addUsersLabel, unlabel)},
		{"a user's label is added to the HPA", CountsRight, "changed more", labelHPA},
		{"a repair adds a label", RepairsMinimal, "changed more", labelReplicaSet},
		{"a count changes as a label goes", CountsRight, "is annotated with", inOrder(resizeUnannotated, unlabel)},
		{"a person's count is the product's once a label goes", PeopleHeeded, "lowered a person's count", inOrder(
			scaling(Person, 4), unlabel, reconciling(2),
		)},
	}
}
