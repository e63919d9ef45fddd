package dump

const (
	// MaxObjectSize bounds one object's text, in bytes; a list may be any size.
	// etcd stores 1.5 MiB, which indentation can multiply several times.
	MaxObjectSize = 8 << 20
	// maxDepth bounds the nesting of maps and arrays. It is the figure that the
	// JSON and YAML parsers, and so the API server, enforce.
	maxDepth = 10000
	// maxListDepth bounds lists within lists.
	maxListDepth = 16
	// maxAliasExpansion bounds the bytes that aliases add to one YAML document,
	// or to one item of a large list.
	maxAliasExpansion = 4 << 20
	// maxYAMLPunctuation bounds the characters that can start a value in one
	// YAML object, and with them the parser's memory. The largest ConfigMap would
	// just reach it, if it held nothing but such characters.
	maxYAMLPunctuation = 1 << 20
	// maxWholeDocument is the size past which a list is read item by item, so
	// that its items cannot share YAML anchors.
	maxWholeDocument = 512 << 10
	// maxBacklog bounds the compressed items that wait for their list's kind.
	maxBacklog = 128 << 20
)
