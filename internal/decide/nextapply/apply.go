package nextapply

// Method is how an apply merges a manifest with the live object.
type Method struct {
	ServerSide, Force bool
	// IgnoresLive marks client-side Helm on a custom kind: it patches only what changed between two revisions.
	IgnoresLive bool
}

// Field is what decides the fate of one field in an apply.
type Field struct {
	// InManifest reports that the new manifest has it, and IsLive that it has the live value.
	InManifest, IsLive bool
	// InPrevious and IsAsPrevious say the same of the manifest that was last applied.
	InPrevious, IsAsPrevious bool
	// OwnedByApplier and OwnedByOther are from managedFields.
	OwnedByApplier, OwnedByOther bool
}

// Result is what an apply does to a field.
type Result int

// The values of Result.
const (
	Kept Result = iota
	Overwritten
	// Removed leaves the field's default.
	Removed
	// Conflicted means that the whole object stays as it is.
	Conflicted
)

// Apply is the table in docs/diff.md.
func (m Method) Apply(f Field) Result {
	switch {
	case f.InManifest && (f.IsLive || m.IgnoresLive && f.IsAsPrevious):
		return Kept
	case f.InManifest && m.ServerSide && f.OwnedByOther && !m.Force:
		return Conflicted
	case f.InManifest:
		return Overwritten
	case m.ServerSide && f.OwnedByApplier && !f.OwnedByOther, !m.ServerSide && f.InPrevious:
		return Removed
	}
	return Kept
}
