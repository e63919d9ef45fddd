package inventory

// NamespaceState is what is known of whether a namespace exists.
type NamespaceState int

// The values of NamespaceState.
const (
	// NamespaceUnknown is for a namespace that was not asked for or may not be read, and for one that a dump lacks.
	NamespaceUnknown NamespaceState = iota
	NamespaceActive
	NamespaceTerminating
	NamespaceMissing
)

// Namespace returns what was recorded of a namespace.
func (inv *Inventory) Namespace(name string) NamespaceState { return inv.namespaces[name] }

// SetNamespace records whether a namespace exists.
func (inv *Inventory) SetNamespace(name string, state NamespaceState) {
	if inv.namespaces == nil {
		inv.namespaces = map[string]NamespaceState{}
	}
	inv.namespaces[name] = state
}
