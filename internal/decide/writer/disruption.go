package writer

// OfDisruption returns whoever took a pod away, given the component that an Event or the pod names, if any.
func OfDisruption(component string) Writer {
	if component == "" {
		return unknown("neither an Event nor the pod names who asked for it")
	}
	return Writer{Basis: Recorded, Name: component}
}
