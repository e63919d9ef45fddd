package workload

// Bound is one of an autoscaler's two bounds. The zero value is neither.
type Bound int

// The values of Bound.
const (
	Minimum Bound = iota + 1
	Maximum
)

// BothBounds returns the maximum and the minimum.
func BothBounds() []Bound { return []Bound{Maximum, Minimum} }

// Excludes reports whether a count is beyond a bound that has the given value.
func (b Bound) Excludes(value, count int32) bool {
	if b == Minimum {
		return count < value
	}
	return count > value
}

// ValueOf returns one of the bounds in effect.
func (a *Autoscaler) ValueOf(bound Bound) int32 {
	if bound == Minimum {
		return a.Min
	}
	return a.Max
}

// OwnersOfBound returns the managedFields entries that own a bound.
func (a *Autoscaler) OwnersOfBound(bound Bound) []FieldOwner {
	minimum, maximum, _ := a.BoundFields()
	if bound == Minimum {
		return a.ApplyRecord.OwnersOf(minimum)
	}
	return a.ApplyRecord.OwnersOf(maximum)
}

// IsRunByKEDA reports whether this is the HPA of a ScaledObject. KEDA copies the ScaledObject's bounds and annotations to it.
func (a *Autoscaler) IsRunByKEDA() bool { return a.ScaledObject != "" && !a.Is(ScaledObjectKind) }
